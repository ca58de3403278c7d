// Installs and uninstalls proviso's block in git's pre-push hook.

import { lstatSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { findHooksFolder, hasSharedHooksFolder } from "../../git/queries.ts";
import { replaceFile } from "../../subjects/replace-file.ts";
import type { HookInstaller, InstallTarget } from "./installer.ts";
import { buildLauncher } from "./launcher.ts";

const backupSuffix = ".before-proviso";
const blockEnd = "# <<< proviso\n";
const shellScript = /^#![^\n]*[/ ](ba|da|z|k)?sh( [^\n]*)?\n/;

/**
 * The script that the block goes into if there is no shell hook yet. It calls the hook that was moved aside,
 * if any.
 */
const wrapperScript = `#!/bin/sh
if [ -x "$0${backupSuffix}" ]; then exec "$0${backupSuffix}" "$@"; fi
`;

/** An existing shell hook is edited in place, since hook managers such as husky rely on the script's name. */
export const gitInstaller: HookInstaller = {
  async install(target) {
    const { dir, top } = target;
    if (top === undefined)
      throw notInstalledError(`${dir} is not in a git repository. Make one with \`git init\`.`);
    await refuseSharedHooks(top);

    const file = await findHookFile(top);
    const before = readShellHook(file);
    if (before === undefined) moveToBackup(file);

    const folder = relative(top, dir);
    const rest = removeBlock(before ?? wrapperScript, folder);
    const block = toByteString(buildBlock(folder, target));
    if (before?.includes(block)) return { file, changed: false };

    const at = rest.indexOf("\n") + 1;
    replaceFile(file, Buffer.from(rest.slice(0, at) + block + rest.slice(at), "latin1"), 0o755);
    return { file, changed: true };
  },

  async uninstall({ dir, top }) {
    if (top === undefined) return [];

    const file = await findHookFile(top);
    const before = readShellHook(file) ?? "";
    const rest = removeBlock(before, relative(top, dir));
    if (rest === before) return [];

    if (rest !== wrapperScript) replaceFile(file, Buffer.from(rest, "latin1"));
    else if (entryExists(file + backupSuffix)) renameSync(file + backupSuffix, file);
    else rmSync(file);

    return [{ file, changed: true }];
  },
};

/** The block consumes the refs on standard input, and then restores them for the rest of the script. */
function buildBlock(folder: string, { self }: InstallTarget): string {
  return `${buildBlockStart(folder)}proviso_refs=$(cat)
(${buildLauncher(".", folder, self)}; printf '%s\\n' "$proviso_refs" | "$@" pre-push) || exit 1
if [ -n "$proviso_refs" ]; then
  exec <<PROVISO_REFS
$proviso_refs
PROVISO_REFS
fi
${blockEnd}`;
}

function buildBlockStart(folder: string): string {
  return `# >>> proviso ${JSON.stringify(folder || ".")} (to remove: proviso hook uninstall git)\n`;
}

function removeBlock(script: string, folder: string): string {
  const start = script.indexOf(toByteString(buildBlockStart(folder)));
  const end = script.indexOf(blockEnd, start);

  return start === -1 || end === -1 ? script : script.slice(0, start) + script.slice(end + blockEnd.length);
}

/** Text as its UTF-8 bytes, one character each. Scripts are edited in this form, so any encoding survives. */
function toByteString(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function readShellHook(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const script = stats?.isFile() && stats.mode & 0o100 ? readFileSync(file, "latin1") : "";

  return shellScript.test(script) ? script : undefined;
}

function moveToBackup(file: string): void {
  if (!entryExists(file)) return;
  if (entryExists(file + backupSuffix)) {
    throw notInstalledError(
      `Both ${file} and ${file}${backupSuffix} exist. Remove the one that you do not need.`,
    );
  }

  renameSync(file, file + backupSuffix);
}

function entryExists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

async function findHookFile(top: string): Promise<string> {
  const folder = await findHooksFolder(top);
  if (typeof folder !== "string") throw notInstalledError(`${top} ${folder.reason}.`);

  return join(folder, "pre-push");
}

async function refuseSharedHooks(top: string): Promise<void> {
  if (!(await hasSharedHooksFolder(top))) return;

  throw notInstalledError(
    "core.hooksPath names a folder that all your repositories share, and the hook would stop pushes in each. " +
      "Give this one its own first: git config core.hooksPath .githooks",
  );
}

function notInstalledError(message: string): ProvisoError {
  return new ProvisoError("HOOK_NOT_INSTALLED", message);
}
