// Adds proviso's block to a pre-push script, and removes it.

import { lstatSync, readFileSync, renameSync, rmSync } from "node:fs";
import { replaceFile } from "../../subjects/replace-file.ts";
import { notInstalledError } from "./installer.ts";
import { buildLauncher } from "./launcher.ts";

export interface PushScript {
  readonly file: string;
  /** A hook manager runs it with `sh`, so it needs no `#!` line and no execute bit. */
  readonly isRunBySh?: true;
}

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

/** Edits a shell script in place, since it may rely on its own name. Returns whether the file changed. */
export function addBlock(script: PushScript, folder: string, fallback?: readonly string[]): boolean {
  if (hasBlock(script, folder, { fallback })) return false;

  const before = readScript(script);
  if (before === undefined && !script.isRunBySh) moveToBackup(script.file);

  const rest = cutBlock(before ?? (script.isRunBySh ? "" : wrapperScript), folder);
  const at = /^#!.*\r?\n/.exec(rest)?.[0].length ?? 0;

  writeScript(script, rest.slice(0, at) + buildBlock(folder, fallback) + rest.slice(at));
  return true;
}

/** Returns whether the file changed. */
export function removeBlock(script: PushScript, folder: string): boolean {
  const { file } = script;
  const before = readScript(script) ?? "";
  const rest = cutBlock(before, folder);
  if (rest === before) return false;

  if (rest !== wrapperScript && rest !== "") writeScript(script, rest);
  else if (entryExists(file + backupSuffix)) renameSync(file + backupSuffix, file);
  else rmSync(file);

  return true;
}

/** Whether the script has a block for the project, or with `exactly` the very block that would be added. */
export function hasBlock(
  script: PushScript,
  folder: string,
  exactly?: { readonly fallback: readonly string[] | undefined },
): boolean {
  const sought = exactly ? buildBlock(folder, exactly.fallback) : buildBlockStart(folder);

  return readScript(script)?.includes(sought) ?? false;
}

/** The text of a shell script that would be run, with one character for each byte. */
export function readScript({ file, isRunBySh }: PushScript): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (isRunBySh) return stats && readFileSync(file, "latin1");

  const text = stats?.isFile() && stats.mode & 0o100 ? readFileSync(file, "latin1") : "";
  return shellScript.test(text) ? text : undefined;
}

function writeScript({ file }: PushScript, text: string): void {
  replaceFile(file, Buffer.from(text, "latin1"), 0o755);
}

/** The block consumes the refs on standard input, and then restores them for the rest of the script. */
function buildBlock(folder: string, fallback: readonly string[] | undefined): string {
  const body = `proviso_refs=$(cat) proviso_remote=$1 proviso_url=$2
(${buildLauncher(".", folder, fallback)}; printf '%s\\n' "$proviso_refs" | "$@" pre-push -- "$proviso_remote" "$proviso_url") || exit 1
if [ -n "$proviso_refs" ]; then
  exec <<PROVISO_REFS
$proviso_refs
PROVISO_REFS
fi
`;

  return buildBlockStart(folder) + toByteString(body) + blockEnd;
}

function buildBlockStart(folder: string): string {
  return toByteString(
    `# >>> proviso ${JSON.stringify(folder || ".")} (to remove: proviso hook uninstall git)\n`,
  );
}

function cutBlock(text: string, folder: string): string {
  const start = text.indexOf(buildBlockStart(folder));
  const end = text.indexOf(blockEnd, start);

  return start === -1 || end === -1 ? text : text.slice(0, start) + text.slice(end + blockEnd.length);
}

/** Text as its UTF-8 bytes, one character each. Scripts are edited in this form, so any encoding survives. */
function toByteString(text: string): string {
  return Buffer.from(text).toString("latin1");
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
