// Builds the shell code with which an installed hook finds and starts proviso.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type AgentHost, hostTimeoutSeconds } from "../hosts/host.ts";
import type { InstallTarget } from "./installer.ts";

export const deadlineSeconds = hostTimeoutSeconds - 10;

export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** The part of a launcher that names the project, by which an installed hook is recognised. */
export function buildProjectClause(folder: string): string {
  return `dir="$root"/${quoted(folder || ".")}`;
}

/**
 * Shell code that sets "$@" to `proviso -C DIR hook`. It prefers the project's node_modules to PATH, so the
 * same text works for every teammate. A new worktree has no node_modules, so the main checkout's come next.
 * `fallback` is the command to use if none has proviso.
 */
export function buildLauncher(root: string, folder: string, fallback?: readonly string[]): string {
  const search = (folders: string): string =>
    `for at in ${folders}; do if [ -x "$at/node_modules/.bin/proviso" ]; then set -- "$at/node_modules/.bin/proviso"; fi; done`;
  const main = 'main=$(git -C "$root" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)/..';

  return [
    `root=${root}`,
    buildProjectClause(folder),
    "set -- proviso",
    search('"$root" "$dir"'),
    `if ! command -v "$1" >/dev/null && ${main}; then ${search(folder ? `"$main" "$main"/${quoted(folder)}` : '"$main"')}; fi`,
    ...(fallback ? [`command -v "$1" >/dev/null || set -- ${fallback.map(quoted).join(" ")}`] : []),
    'set -- "$@" -C "$dir" hook',
  ].join("; ");
}

/**
 * The scripts of an agent's two hooks. Agents block a call on exit code 2, and most allow it after a crash or
 * a timeout, so the guard's script turns those into a 2 as well.
 */
export function buildHookScripts(
  host: AgentHost,
  folder: string,
  fallback?: readonly string[],
): { guard: string; stop: string } {
  const start = buildLauncher(host.hooks.root, folder, fallback);
  // Claude Code's hooks name no host, since other agents run them too.
  const flag = host.name === "claude-code" ? "" : ` --host ${host.name}`;
  const failed =
    "proviso is not installed, crashed or took too long, so this call is blocked. Ask a person to check it.";

  const guard = [
    start,
    "exec 3<&0",
    `"$@" guard${flag} <&3 & guard=$!`,
    `(sleep ${deadlineSeconds} & trap 'kill $!; exit' TERM; wait $! && kill -9 $guard) >/dev/null 2>&1 3<&- & timer=$!`,
    "wait $guard",
    "code=$?",
    "kill $timer 2>/dev/null",
    `case $code in 0 | 2) exit $code;; esac`,
    ...(host.deny ? [`echo ${quoted(JSON.stringify(host.deny(failed)))}`] : []),
    `echo ${quoted(failed)} >&2`,
    "exit 2",
  ].join("; ");

  return { guard, stop: `${start}; "$@" stop${flag} || exit 1` };
}

/**
 * The fallback for a file that is usually committed: a path on this machine goes in only if proviso is in
 * neither node_modules nor PATH. Entries that npx added to PATH do not count.
 */
export function chooseFallback(
  { dir, env, self }: InstallTarget,
  root: string,
): readonly string[] | undefined {
  const lasting = (env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  const folders = [...[root, dir].map((folder) => join(folder, "node_modules/.bin")), ...lasting];

  return folders.some((folder) => existsSync(join(folder, "proviso"))) ? undefined : self;
}
