// How a shell string is run: which shells a workflow may name, and with which options.

import { basename } from "node:path/posix";
import type { StepCommand } from "./plan.ts";

const strict = ["-e", "-o", "pipefail"];

/** The shells that `shell` may name, each with the options that make it stop at a failure. */
const optionsByName = new Map<string, readonly string[]>([
  // `--norc` skips ~/.bashrc, which bash reads if its input is a socket. `-p` skips $BASH_ENV and exported functions.
  ["bash", ["--norc", "-p", ...strict]],
  ["zsh", ["-f", ...strict]],
  ["ksh", strict],
  ["sh", ["-e"]],
  ["dash", ["-e"]],
  ["ash", ["-e"]],
]);

export const shellNames: readonly string[] = [...optionsByName.keys()];

/** The argv that a shell string is appended to. `undefined` for a name that is not among `shellNames`. */
export function buildShellArgv(shell: StepCommand = "bash"): readonly string[] | undefined {
  if (typeof shell !== "string") return shell;

  const options = optionsByName.get(basename(shell));
  return options && [shell, ...options, "-c"];
}

/** Whether `shell` is bash with proviso's own options. */
export function isStrictBash(shell: StepCommand = "bash"): boolean {
  return typeof shell === "string" && basename(shell) === "bash";
}

/**
 * Matches a comment, or text in which `#` starts no comment: an escape, a quoted string or a here-document.
 */
const commentOrQuoted =
  /(?<=^|[\s;&|()])#[^\n]*|\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!<)<<-?[ \t]*['"\\]?(\w+).*?\n\t*\1(?=\n|$)/gs;

export function stripComments(script: string): string {
  return script.replace(commentOrQuoted, (text) => (text.startsWith("#") ? "" : text));
}
