// The shape of a command, and the exit codes.
import type { Command } from "commander";
import type { VerdictName } from "../project/verify/views.ts";
import type { Invocation } from "./invocation.ts";

export const exitCodes = {
  succeeded: 0,
  failed: 1,
  refused: 1,
  invalid: 2,
  waiting: 3,
  uncertain: 4,
} as const;

export type ExitCode = (typeof exitCodes)[keyof typeof exitCodes];

export const verdictCodes: Readonly<Record<VerdictName, ExitCode>> = {
  passed: exitCodes.succeeded,
  failed: exitCodes.failed,
  inconclusive: exitCodes.uncertain,
};

/**
 * One command. Every definition is loaded at every start, so `execute` imports its use case and its
 * renderer itself.
 */
export interface CommandDefinition<
  Flags = unknown,
  Operands extends readonly unknown[] = readonly unknown[],
> {
  readonly name: string;
  readonly summary: string;
  /** Pairs of the arguments after `proviso` and a description. */
  readonly examples: readonly (readonly [string, string])[];
  /** It takes `--server`, and then works on that server. */
  readonly remote?: true;
  declare(command: Command): Command;
  /** After the operands comes commander's `Command` object. */
  execute(invocation: Invocation, flags: Flags, ...operands: Operands): Promise<ExitCode>;
}

/** A command with subcommands, such as `context` with `context query`. */
export interface CommandFamily extends Pick<CommandDefinition, "name" | "summary" | "examples"> {
  readonly members: readonly CommandDefinition[];
}
