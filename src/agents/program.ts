import type { Usage } from "../budgets/usage.ts";
import type { Environment } from "../core/actor.ts";
import { type CommandResult, runCommand } from "../process/run-command.ts";
import type { Ending, Turn } from "./adapter.ts";
import { partial } from "./usage-file.ts";

export interface Program {
  readonly argv: readonly string[];
  /** Laid over the step's environment. */
  readonly env?: Environment;
  readonly stdin?: string;
  readonly signal?: AbortSignal;
  onStdout(bytes: Uint8Array): void | Promise<void>;
}

export type Ran = CommandResult & {
  /** The last line on its standard error, masked. */
  readonly lastWords: string;
};

const longestWords = 400;

/** Runs an agent's program under the attempt's record. Its standard error is progress. */
export async function runProgram(turn: Turn, program: Program): Promise<Ran> {
  const mask = turn.masker.stream();
  let tail = Buffer.alloc(0);

  const complain = (bytes: Uint8Array): void | Promise<void> => {
    tail = Buffer.concat([tail, bytes]).subarray(-longestWords);
    return turn.say(bytes);
  };

  const result = await runCommand({
    command: program.argv,
    cwd: turn.dir,
    env: { ...turn.env, ...program.env },
    stdin: program.stdin,
    signal: program.signal ?? turn.signal,
    record: turn.record,
    log: turn.log,
    onOutput: (stream, bytes) => (stream === "stdout" ? program.onStdout(bytes) : complain(mask.push(bytes))),
  });
  void complain(mask.end());

  return { ...result, lastWords: tail.toString().trim().split("\n").at(-1) ?? "" };
}

/** The ending of a program that did not exit by itself. */
export function cutShort(ran: Exclude<Ran, { kind: "exited" }>, usage: Usage | undefined): Ending {
  if (ran.kind === "no_start") return { kind: "no_start", reason: ran.reason };

  return ran.kind === "aborted"
    ? { kind: "aborted", usage: partial(usage) }
    : { kind: "signalled", signal: ran.signal, usage: partial(usage) };
}

export function exitOf({ code, lastWords }: Extract<Ran, { kind: "exited" }>): string {
  return lastWords === "" ? `exit ${code}` : `exit ${code}: ${lastWords}`;
}
