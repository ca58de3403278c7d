import type { Actor } from "../../core/actor.ts";
import type { Digest } from "../../core/digest.ts";

/** What every event carries besides its fact. Order comes from `seq` alone, never from `at`. */
export interface Envelope {
  readonly journal: string;
  readonly seq: number;
  readonly prev: Digest | null;
  readonly at: string;
  readonly actor: Actor;
}

/** An event of any run. */
export interface EventRef {
  readonly run: string;
  readonly event: number;
}
