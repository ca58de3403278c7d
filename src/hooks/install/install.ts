// `proviso hook install` and `uninstall`: picks the hosts and their installers, and reports what changed.

import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, ProvisoError, systemErrorCode } from "../../core/error.ts";
import { findTopFolder } from "../../git/queries.ts";
import { assertHuman, type Workspace } from "../../project/workspace.ts";
import { agentHostNames, type HostName, hostNames } from "../hosts/host.ts";
import { agentHosts } from "../hosts/table.ts";
import { gitInstaller } from "./git.ts";
import {
  type HookFileChange,
  type HookInstaller,
  type InstallTarget,
  listRoots,
  notInstalledError,
} from "./installer.ts";
import { createPluginInstaller } from "./plugin-file.ts";
import { createSettingsInstaller } from "./settings-file.ts";

export interface HooksView {
  readonly hooks: readonly (HookFileChange & { readonly host: HostName })[];
}

/** Installs for one host, or for those that the repository uses. `self` is the command that runs this proviso. */
export async function installHooks(
  ws: Workspace,
  only: HostName | undefined,
  self: readonly string[],
): Promise<HooksView> {
  const target = { ...(await findInstallTarget(ws)), self };
  const hosts = only ? [only] : listUsedHosts(target);
  if (hosts.length === 0) {
    throw notInstalledError(
      `${target.dir} is not in a git repository, and has no coding agent's files. Name one: ${agentHostNames.join(", ")}.`,
    );
  }

  return { hooks: await changeHosts(hosts, (installer) => installer.install(target)) };
}

/** Uninstalls from one host, or from all of them. The result lists only the files that changed. */
export async function uninstallHooks(ws: Workspace, only?: HostName): Promise<HooksView> {
  assertHuman(ws, "uninstall a hook", `proviso hook uninstall${only ? ` ${only}` : ""}`);

  const target = await findInstallTarget(ws);
  const changes = await changeHosts(only ? [only] : hostNames, (installer) => installer.uninstall(target));

  return { hooks: changes.filter(({ changed }) => changed) };
}

export function listUsedHosts(target: InstallTarget): HostName[] {
  const roots = listRoots(target);
  const agents = agentHostNames.filter((name) =>
    agentHosts[name].signs.some((sign) => roots.some((root) => existsSync(join(root, sign)))),
  );

  return target.top === undefined ? agents : [...agents, "git"];
}

export function getInstaller(name: HostName): HookInstaller {
  if (name === "git") return gitInstaller;

  const host = agentHosts[name];
  const { hooks } = host;

  return hooks.kind === "plugin"
    ? createPluginInstaller(host, hooks)
    : createSettingsInstaller({ ...host, hooks });
}

export async function findInstallTarget({ dir, env }: Workspace): Promise<InstallTarget> {
  const top = await findTopFolder(dir);

  return { dir: realpathSync.native(dir), top: typeof top === "string" ? top : undefined, env };
}

async function changeHosts(
  hosts: readonly HostName[],
  change: (installer: HookInstaller) => Promise<readonly HookFileChange[]>,
): Promise<HooksView["hooks"]> {
  const hooks: HooksView["hooks"][number][] = [];

  for (const host of hosts) {
    const changes = await change(getInstaller(host)).catch(rethrowWriteError);
    hooks.push(...changes.map((each) => ({ host, ...each })));
  }

  return hooks;
}

function rethrowWriteError(error: unknown): never {
  if (error instanceof ProvisoError || systemErrorCode(error) === undefined) throw error;

  throw new ProvisoError(
    "HOOK_NOT_WRITTEN",
    `The hook's file cannot be changed (${errorMessage(error)}). Check its path and permissions.`,
  );
}
