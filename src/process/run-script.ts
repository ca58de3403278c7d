// Runs a shell string under bash with tracing, to report failures that its exit code alone would hide.

import { isStrictBash } from "../workflow/shell.ts";
import { classifyExit } from "./exit.ts";
import { type CommandOptions, type CommandResult, runCommand } from "./run-command.ts";
import {
  explainStrictFailure,
  findHiddenFailure,
  findSetUpFailure,
  hasSeveralCommands,
  listLastRedirections,
  mayHideFailure,
} from "./shell-failure.ts";
import { TraceReader } from "./shell-trace.ts";

export type ScriptResult = CommandResult & {
  /**
   * Advice for the script's author, if it failed in a way that a shell without `-e -o pipefail` would ignore.
   */
  readonly advice?: string;
  /** Under `expect: fail`: why the failure does not count, if it was not the last command that failed. */
  readonly setUpFailure?: string;
};

const untraceable =
  "under `expect: fail`, only bash can tell a failed set-up line or redirection from the bug. " +
  "Set `shell: bash` on the step, or move the set-up to a step before it";

/** Runs a command as `runCommand` does, and for a shell string under bash also tells where it failed. */
export async function runScript(options: CommandOptions, expectsFailure: boolean): Promise<ScriptResult> {
  const { command, shell } = options;
  if (typeof command !== "string") return runCommand(options);

  const isSeveral = hasSeveralCommands(command);
  const { inputs, outputs } = expectsFailure ? listLastRedirections(command) : { inputs: [], outputs: [] };
  if (!isStrictBash(shell)) {
    // If `shell` is a list, the author has chosen what the exit code means.
    const hasSetUp = isSeveral || [...inputs, ...outputs].some((path) => path !== "/dev/null");
    const isRefused = expectsFailure && hasSetUp && typeof shell === "string";
    return isRefused ? { kind: "no_start", reason: untraceable } : runCommand(options);
  }
  if (!isSeveral && !expectsFailure) return runCommand(options);

  const trace = new TraceReader();
  const result = await runCommand({
    ...options,
    trace: expectsFailure || mayHideFailure(command) ? { inputs, outputs } : "failure",
    onTrace: (bytes) => trace.push(bytes),
  });
  if (result.kind !== "exited") return result;

  const hidden = findHiddenFailure(command, trace);
  if (expectsFailure && trace.wasStopped)
    return { ...result, advice: hidden, setUpFailure: "a broken pipe decided a condition" };
  if (result.code === 0) return hidden && !expectsFailure ? { ...result, code: 1, advice: hidden } : result;

  // A pipeline exits as its last failed stage did, which would hide an earlier one that was killed.
  const killed = trace.failure?.codes
    .map((code) => classifyExit(code))
    .find(({ kind }) => kind === "signalled");
  if (killed) return killed;

  return expectsFailure
    ? { ...result, setUpFailure: findSetUpFailure(command, trace) }
    : { ...result, advice: explainStrictFailure(command, trace) ?? hidden };
}
