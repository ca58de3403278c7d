// `doctor`'s checks of the hooks: that each is installed in every worktree, can start proviso, and is not
// turned off. It never runs a command that it read from a settings file.

import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import stripJsonComments from "strip-json-comments";
import { getOwn, isObject, parseJson } from "../../core/json.ts";
import { findRepository, readText } from "../../git/repository.ts";
import { findMainTop, listLinkedTops } from "../../git/worktrees.ts";
import type { Workspace } from "../../project/workspace.ts";
import { type AgentHost, type HostName, hostNames } from "../hosts/host.ts";
import { agentHosts } from "../hosts/table.ts";
import { findPushHook } from "../install/git.ts";
import { getInstaller, listUsedHosts } from "../install/install.ts";
import { chooseRoot, type InstallTarget } from "../install/installer.ts";
import { buildLauncher, deadlineSeconds, quoted } from "../install/launcher.ts";
import { isOnPath } from "./agents.ts";
import { checkCodexTrust } from "./codex-trust.ts";
import { type Diagnosis, diagnoseError, failed, passed, warning } from "./diagnosis.ts";
import { readWorkflow } from "./project.ts";

export async function checkHooks(ws: Workspace, target: InstallTarget): Promise<Diagnosis[]> {
  const needsHooks = Boolean((await readWorkflow(ws))?.guards?.length);
  const used = listUsedHosts(target);
  const found: Diagnosis[] = [];

  for (const name of hostNames) {
    if (used.includes(name)) {
      const checked = checkHost(name, target, needsHooks);
      found.push(...(await checked.catch((error: unknown) => [diagnoseError(error, formatInstall(name))])));
    } else if (needsHooks && name !== "git" && isOnPath(agentHosts[name], target)) {
      found.push(warning(`${getTitle(name)} is on PATH, and has no hooks here.`, formatInstall(name)));
    }
  }

  return found.length > 0 ? found : [passed("No hook is installed, and none is needed.")];
}

async function checkHost(name: HostName, target: InstallTarget, needsHooks: boolean): Promise<Diagnosis[]> {
  const { file, state } = await getInstaller(name).inspect(target);
  const shown = relative(target.dir, file);
  if (state === "missing")
    return needsHooks
      ? [failed(`${getTitle(name)} is not guarded: ${shown} lacks the hook.`, formatInstall(name))]
      : [];

  const found = [
    ...(state === "outdated"
      ? [warning(`The hook in ${shown} is not what this release installs.`, formatInstall(name))]
      : []),
    ...checkLaunch(name, file, target),
    ...(name === "git"
      ? await checkHuskyIsActive(target)
      : await checkSwitchedOn(agentHosts[name], file, target)),
    ...(await checkOtherWorktrees(name, target)),
  ];

  if (found.length > 0) return found;

  // An editor's copy of the agent may be in use, and it cannot be asked.
  const isTrustUnknown = (name === "codex" || name === "copilot") && !isOnPath(agentHosts[name], target);
  return isTrustUnknown
    ? [passed(`${getTitle(name)}'s hooks are in ${shown}. It is not on PATH, so its trust was not checked.`)]
    : [passed(`${getTitle(name)} is guarded by ${shown}.`)];
}

/** Starts proviso as the hook would, and has it judge a call that does nothing. */
function checkLaunch(name: HostName, file: string, target: InstallTarget): Diagnosis[] {
  const { dir, top = dir, env, self } = target;
  const root = name === "git" ? top : chooseRoot(agentHosts[name], target);
  const fallback = self?.every((word) => readText(file)?.includes(word)) ? self : undefined;
  const script = `${buildLauncher(".", relative(root, dir), fallback)}; exec "$@" guard --host claude-code`;

  const { status, stderr } = spawnSync("sh", ["-c", script], {
    cwd: root,
    env,
    input: JSON.stringify({ tool_name: "Doctor", tool_input: {} }),
    encoding: "utf8",
    timeout: deadlineSeconds * 1000,
  });
  if (status === 0 || stderr?.startsWith("proviso blocked")) return [];

  const blocked = `${getTitle(name)}'s hook blocks everything`;
  if (status === 127) return [failed(`${blocked}, since it cannot find proviso.`, formatInstall(name))];

  const cause = stderr?.trim().split("\n").slice(0, 2).join(" ") || "it gave no answer.";
  return [
    failed(
      `${blocked}: ${cause}`,
      "Mend the findings above, or reinstall the proviso in node_modules or on PATH.",
    ),
  ];
}

async function checkSwitchedOn(host: AgentHost, file: string, target: InstallTarget): Promise<Diagnosis[]> {
  const { env } = target;
  const root = chooseRoot(host, target);
  const own = host.listUserSettings(env.HOME || homedir(), env);
  const [keys, off] = host.offSwitch ?? [];

  const switchedOff = [...host.settings.map((path) => join(root, path)), ...own]
    .filter((path) => keys && readSetting(path, keys) === off)
    .map((path) => failed(`${path} turns ${host.title}'s hooks off.`, `Remove ${keys?.join(".")} from it.`));
  if (switchedOff.length > 0 || !isOnPath(host, target)) return switchedOff;

  if (host.name === "codex") return checkCodexTrust(root, file, env);
  if (host.name !== "copilot") return [];

  const trusted = own.flatMap((path) => readSetting(path, ["trustedFolders"]) ?? []);
  const isTrusted = trusted.some((folder) => `${root}/`.startsWith(join(resolve(String(folder)), "/")));

  return isTrusted || env.COPILOT_ALLOW_ALL === "true"
    ? []
    : [
        failed(
          `${host.title} skips the hooks, since ${root} is not a trusted folder.`,
          "Start copilot there, and trust the folder for future sessions.",
        ),
      ];
}

/** husky's own scripts are not committed, so a new worktree has none, and git then runs no hook at all. */
async function checkHuskyIsActive({ dir, top = dir }: InstallTarget): Promise<Diagnosis[]> {
  const hook = await findPushHook(top);

  return existsSync(hook)
    ? []
    : [
        failed(
          `git runs no hook in ${top}, since ${dirname(hook)} lacks husky's scripts.`,
          `cd ${quoted(top)} && npx husky`,
        ),
      ];
}

async function checkOtherWorktrees(name: HostName, target: InstallTarget): Promise<Diagnosis[]> {
  const repository = findRepository(target.dir);
  if (!repository) return [];

  const found: Diagnosis[] = [];

  for (const top of [findMainTop(repository) ?? [], listLinkedTops(repository)].flat()) {
    const dir = join(top, repository.prefix);
    if (!existsSync(dir) || realpathSync.native(dir) === target.dir) continue;

    const other = { ...target, dir, top };
    if ((await getInstaller(name).inspect(other)).state === "missing")
      found.push(
        failed(
          `${getTitle(name)} is not guarded in the worktree ${top}.`,
          `proviso -C ${quoted(dir)} hook install ${name}`,
        ),
      );
    else if (name === "git") found.push(...(await checkHuskyIsActive(other)));
  }

  return found;
}

function readSetting(file: string, keys: readonly string[]): unknown {
  const settings = parseJson(stripJsonComments(readText(file)?.replace(/^\uFEFF/, "") ?? ""));

  return keys.reduce<unknown>((value, key) => (isObject(value) ? getOwn(value, key) : undefined), settings);
}

function getTitle(name: HostName): string {
  return name === "git" ? "git push" : agentHosts[name].title;
}

function formatInstall(name: HostName): string {
  return `proviso hook install ${name}`;
}
