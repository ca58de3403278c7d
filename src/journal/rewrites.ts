// Pushes that rewrite or delete a remote's history: those that were refused, and what a person decided about each.

import { computeJsonDigest } from "../core/digest.ts";
import type { Envelope } from "./events/envelope.ts";

// These shapes are the stored format.

/** A change of one ref on a remote that is no fast-forward. */
export interface Rewrite {
  /** The remote's name, for people. `url` identifies it. Neither has a password. */
  readonly remote: string;
  readonly url: string;
  readonly ref: string;
  /** The object that the remote has. */
  readonly from: string;
  /** The commit that replaces it, or `null` for a deletion. */
  readonly to: string | null;
}

export interface RewriteRequested {
  readonly type: "rewrite_requested";
  /** The run that guards the push. */
  readonly run: string;
  readonly rewrite: Rewrite;
}

export interface RewriteDecided extends Omit<RewriteRequested, "type"> {
  readonly type: "rewrite_decided";
  readonly decision: "approved" | "rejected";
  readonly comment?: string;
}

export type RewriteFact = RewriteRequested | RewriteDecided;

export type RewriteEvent = RewriteFact & Envelope;

/** The last event about each rewrite, by its id, oldest first. */
export type RewriteHistory = ReadonlyMap<string, RewriteEvent>;

export type RewriteState = "waiting" | "approved" | "rejected" | "expired";

/** A ref can come back to the same commit, so an approval does not last for ever. Nor does an unanswered request. */
const lifetimeMs = 24 * 3_600_000;

export function computeRewriteId({ url, ref, from, to }: Rewrite): string {
  return computeJsonDigest({ url, ref, from, to }).slice(-16);
}

export function getRewriteState(event: RewriteEvent, now: number): RewriteState {
  const state = event.type === "rewrite_decided" ? event.decision : "waiting";

  return state === "rejected" || Math.abs(now - Date.parse(event.at)) < lifetimeMs ? state : "expired";
}

/** The fact that puts a refused rewrite in the inbox, unless it is there already or has been decided. */
export function createRewriteRequest(
  history: RewriteHistory,
  run: string,
  rewrite: Rewrite,
  now: number,
): RewriteRequested | undefined {
  const last = history.get(computeRewriteId(rewrite));
  const state = last ? getRewriteState(last, now) : "expired";
  const isDue =
    state === "expired" ||
    (state === "waiting" && !listWaitingRewrites(history, now).includes(last as RewriteEvent));

  return isDue ? { type: "rewrite_requested", run, rewrite } : undefined;
}

/** The requests that wait for a person. A newer one for the same ref takes the place of an older one. */
export function listWaitingRewrites(history: RewriteHistory, now: number): RewriteEvent[] {
  const byRef = new Map(
    Array.from(history.values(), (event) => [`${event.rewrite.ref} ${event.rewrite.url}`, event]),
  );

  return [...byRef.values()].filter((event) => getRewriteState(event, now) === "waiting");
}

/** "delete refs/heads/fix (1a2b3c4d5e6f) on origin". */
export function describeRewrite({ remote, ref, from, to }: Rewrite): string {
  return to === null
    ? `delete ${ref} (${from.slice(0, 12)}) on ${remote}`
    : `overwrite ${ref} on ${remote}, from ${from.slice(0, 12)} to ${to.slice(0, 12)}`;
}
