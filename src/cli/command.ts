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
 * One command. Every definition is loaded at every start, so `act` imports its use case and its
 * renderer itself.
 */
export interface Definition<Flags = unknown, Operands extends readonly unknown[] = readonly unknown[]> {
  readonly name: string;
  readonly summary: string;
  /** Each is what follows `proviso`, and what that does. */
  readonly examples: readonly (readonly [string, string])[];
  /** It takes `--server`, and then works on that server. */
  readonly remote?: true;
  declare(command: Command): Command;
  /** Commander's own command follows the operands. */
  act(call: Invocation, flags: Flags, ...operands: Operands): Promise<ExitCode>;
}

/** A command that only gathers others, as `context` does `context query`. */
export interface Family extends Pick<Definition, "name" | "summary" | "examples"> {
  readonly members: readonly Definition[];
}
