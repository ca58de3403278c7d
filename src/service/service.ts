import type { Actor } from "../core/actor.ts";
import type { JsonObject } from "../core/json.ts";
import type { Workspace } from "../project/workspace.ts";
import type { JobContext, Jobs } from "../store/jobs.ts";
import type { Tables } from "../store/service/tables.ts";
import type { Shared } from "../store/store.ts";

export const scopes = [
  "verifier:run",
  "tool:invoke",
  "cards:read",
  "cards:write",
  "telemetry:write",
  "runs:read",
  "runs:write",
  "runs:decide",
  "metrics:read",
] as const;

export type Scope = (typeof scopes)[number];

/** The tenant of a token that names none, and of runs started from the command line. */
export const defaultTenant = "default";

/** Who a token stands for. Nothing in a request's body changes it. */
export interface Principal {
  /** The token's id, which is no secret. */
  readonly id: string;
  readonly tenant: string;
  readonly actor: Actor;
  readonly scopes: readonly Scope[];
}

/** A served project. Every use case of the server takes one, and the principal that asks. */
export interface Service {
  /** Its actor is the server's own. A use case acts as the principal instead. */
  readonly ws: Workspace;
  readonly tables: Tables;
  readonly jobs: Jobs;
  /** Set if other servers and workers use the store too. */
  readonly shared?: Shared;
  /** A worker replaces these whenever the servers' change. */
  settings: Settings;
  readonly log: Log;
  /** Aborted when the server begins to shut down. */
  readonly stopping: AbortSignal;
  /** Adds one to a counter of the metrics. Labels hold no text of a user's. */
  count(name: string, labels?: Readonly<Record<string, string>>): void;
  /** Keeps shutdown waiting for work that outlives its request. A failure is logged. */
  track(work: Promise<unknown>): void;
}

/** What the operator allows, from the flags of `serve`. */
export interface Settings {
  /** Where this server is reached, with no final slash. */
  readonly url: string;
  /** The origins that cards' operators may call. */
  readonly allowedOrigins: readonly string[];
  /** Is told when a run starts to wait. */
  readonly notifyUrl: string | undefined;
}

export interface Log {
  info(facts: JsonObject, message: string): void;
  error(facts: JsonObject, message: string): void;
}

/** Does one kind of job, on either store. It must be idempotent: see `Jobs`. */
export interface JobHandler {
  readonly name: string;
  run(service: Service, payload: JsonObject, job: JobContext): Promise<void>;
}
