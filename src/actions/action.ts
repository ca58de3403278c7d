import type { Environment } from "../core/actor.ts";
import type { Json } from "../core/json.ts";
import type { Observed } from "../journal/events.ts";
import type { Masker } from "../process/mask.ts";
import type { ProcessRecord } from "../process/run-command.ts";
import type { Step } from "../workflow/plan.ts";
import type { Scope } from "../workflow/template.ts";

/**
 * A function that a `call` step runs. It gets the step's `with`, and what it returns is the step's output.
 *
 * ```ts
 * const notify: Handler = async (input, { effectId, signal }) => send(input, { key: effectId, signal });
 * ```
 */
export type Handler = (input: Json, context: HandlerContext) => unknown;

export interface HandlerContext {
  readonly run: string;
  readonly step: string;
  /** The same for all attempts of a visit and item: use it as an idempotency key. */
  readonly effectId: string;
  /** Aborted on a timeout, an interrupt or a cancel. */
  readonly signal: AbortSignal;
  /** For a step with `requires`: a read-only copy of the files that were approved. */
  readonly approvedDir: string | undefined;
}

/** What an action has to work with for one attempt. */
export interface Bench {
  readonly run: string;
  readonly step: Step;
  readonly dir: string;
  readonly scope: Scope;
  readonly effectId: string;
  readonly approvedDir: string | undefined;
  readonly signal: AbortSignal;
  readonly masker: Masker;
  readonly handlers: Readonly<Record<string, Handler>>;
  readonly record: ProcessRecord;
  /** The environment for its commands. */
  env(): Environment;
  /** Adds masked bytes to the attempt's log. Wait for the promise, if there is one. */
  print(bytes: Uint8Array): void | Promise<void>;
}

/** `aborted`: the signal stopped it after it had begun. */
export type Acted = Observed | { readonly kind: "aborted" };

/** An action throws `MissingValue` only before it has begun. */
export type Act<A> = (action: A, bench: Bench) => Promise<Acted>;

export const largestOutput = 1024 * 1024;
