import type { Usage } from "../budgets/usage.ts";
import type { Environment } from "../core/actor.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { OrphanLog } from "../process/keeper.ts";
import type { Masker } from "../process/mask.ts";
import type { ProcessRecord } from "../process/run-command.ts";
import type { Finding } from "../routing/policy.ts";
import type { AgentDocument } from "../workflow/schema.ts";
import type { Allowance } from "./meter.ts";

/** What an adapter has to work with for one turn of an agent. */
export interface Turn {
  /** Its name under `agents`. */
  readonly name: string;
  readonly agent: AgentDocument;
  readonly prompt: string;
  /** The prompt states it and the caller enforces it. An adapter may also pass it on. */
  readonly schema: JsonObject | undefined;
  readonly dir: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly record: ProcessRecord;
  /** Takes the program's output if proviso dies before it does. */
  readonly log?: OrphanLog;
  readonly allowance: Allowance | undefined;
  readonly usageFile: string;
  readonly masker: Masker;
  /** Shows progress, masked. Wait for the promise, if there is one. */
  say(progress: string | Uint8Array): void | Promise<void>;
  /** Adds an event to the transcript. A secret that is split over two events would escape the mask. */
  note(event: Json): void;
}

/** `no_start` is a proof that nothing was done or spent: routing then tries another agent. */
export type Ending = { readonly usage?: Usage } & (
  | { readonly kind: "replied"; readonly text: string }
  | { readonly kind: "failed"; readonly reason: string }
  | { readonly kind: "no_start"; readonly reason: string }
  | { readonly kind: "signalled"; readonly signal: string }
  | { readonly kind: "aborted" }
);

/** An entry of the workflow's `agents`, with the folder and environment that it would start in. */
export type AgentSetup = Pick<Turn, "name" | "agent" | "dir" | "env">;

/** How proviso talks to one kind of agent. */
export interface Adapter {
  run(turn: Turn): Promise<Ending>;
  /** Tells routing whether the agent could log in, without starting it. Omit it if no credential is needed. */
  checkCredential?(setup: AgentSetup): Finding;
}

export const largestReply = 1024 * 1024;

export const oversized = "its reply is larger than 1 MiB. Have it write a file instead";
