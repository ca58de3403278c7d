import { lstatSync, readFileSync, renameSync, rmSync } from "node:fs";
import { relative, resolve } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { gitLine } from "../git/run.ts";
import { replaceFile } from "../subjects/replace-file.ts";
import type { Installer, Site } from "./install.ts";
import { launcher } from "./launcher.ts";

const keptSuffix = ".before-proviso";
const closing = "# <<< proviso\n";
const shellScript = /^#![^\n]*[/ ](ba|da|z|k)?sh( [^\n]*)?\n/;

/** Stands in where there was no hook, or one that is no shell script to add to. */
const scaffold = `#!/bin/sh
if [ -x "$0${keptSuffix}" ]; then exec "$0${keptSuffix}" "$@"; fi
`;

/** A shell hook is added to in place, since many find their work by their own name. */
export const gitHook: Installer = {
  async install(site) {
    const { dir, top } = site;
    if (top === undefined)
      throw notInstalled(`${dir} is not in a git repository. Make one with \`git init\`.`);
    await refuseSharedHooks(top);

    const file = await hookFile(top);
    const before = shellHookAt(file);
    if (before === undefined) setAside(file);

    const folder = relative(top, dir);
    const rest = withoutBlock(before ?? scaffold, folder);
    const block = latin1(blockOf(folder, site));
    if (before?.includes(block)) return { file, changed: false };

    const at = rest.indexOf("\n") + 1;
    replaceFile(file, Buffer.from(rest.slice(0, at) + block + rest.slice(at), "latin1"), 0o755);
    return { file, changed: true };
  },

  async uninstall({ dir, top }) {
    if (top === undefined) return [];

    const file = await hookFile(top);
    const before = shellHookAt(file) ?? "";
    const rest = withoutBlock(before, relative(top, dir));
    if (rest === before) return [];

    if (rest !== scaffold) replaceFile(file, Buffer.from(rest, "latin1"));
    else if (isThere(file + keptSuffix)) renameSync(file + keptSuffix, file);
    else rmSync(file);

    return [{ file, changed: true }];
  },
};

/** It reads the refs, and then gives them back to the rest of the script as its standard input. */
function blockOf(folder: string, { self }: Site): string {
  return `${openingOf(folder)}proviso_refs=$(cat)
(${launcher(".", folder, self)}; printf '%s\\n' "$proviso_refs" | "$@" pre-push) || exit 1
if [ -n "$proviso_refs" ]; then
  exec <<PROVISO_REFS
$proviso_refs
PROVISO_REFS
fi
${closing}`;
}

function openingOf(folder: string): string {
  return `# >>> proviso ${JSON.stringify(folder || ".")} (to remove: proviso hook uninstall git)\n`;
}

function withoutBlock(script: string, folder: string): string {
  const start = script.indexOf(latin1(openingOf(folder)));
  const end = script.indexOf(closing, start);

  return start === -1 || end === -1 ? script : script.slice(0, start) + script.slice(end + closing.length);
}

/** Scripts are edited as bytes, whatever their encoding. */
function latin1(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function shellHookAt(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const script = stats?.isFile() && stats.mode & 0o100 ? readFileSync(file, "latin1") : "";

  return shellScript.test(script) ? script : undefined;
}

function setAside(file: string): void {
  if (!isThere(file)) return;
  if (isThere(file + keptSuffix)) {
    throw notInstalled(`Both ${file} and ${file}${keptSuffix} exist. Remove the one that you do not need.`);
  }

  renameSync(file, file + keptSuffix);
}

function isThere(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

async function hookFile(top: string): Promise<string> {
  const folder = await gitLine(top, ["rev-parse", "--git-path", "hooks"]);
  if (typeof folder !== "string") throw notInstalled(`${top} ${folder.reason}.`);

  return resolve(top, folder, "pre-push");
}

async function refuseSharedHooks(top: string): Promise<void> {
  const setting = await gitLine(top, ["config", "--show-scope", "--type=path", "core.hooksPath"]);
  if (typeof setting !== "string" || !/^(global|system)\t\//.test(setting)) return;

  throw notInstalled(
    "core.hooksPath names a folder that all your repositories share, and the hook would stop pushes in each. " +
      "Give this one its own first: git config core.hooksPath .githooks",
  );
}

function notInstalled(message: string): ProvisoError {
  return new ProvisoError("HOOK_NOT_INSTALLED", message);
}
