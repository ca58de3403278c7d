// The hash chain of a journal: links a new event to the last one, and verifies stored events.
import type { Actor } from "../core/actor.ts";
import { canonicalJson, computeDigest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { parseExact } from "../core/exact-json.ts";
import { isObject, parseJson } from "../core/json.ts";
import type { AuditFinding, FindingCause } from "./audit/finding.ts";
import type { Envelope } from "./events.ts";
import type { Head, JournalRow } from "./row.ts";

export interface EventStamp {
  readonly at: string;
  readonly actor: Actor;
}

export interface LinkedEvent<F> {
  readonly event: F & Envelope;
  readonly row: JournalRow;
}

/** Builds the event and the row that append `fact` after `head`. */
export function linkEvent<F extends object>(
  journal: string,
  head: Head | undefined,
  fact: F,
  stamp: EventStamp,
): LinkedEvent<F> {
  const seq = (head?.count ?? 0) + 1;
  const event = { journal, seq, prev: head?.hash ?? null, at: stamp.at, actor: stamp.actor, ...fact };
  const body = canonicalJson(event);

  return { event, row: { seq, hash: computeDigest(body), body } };
}

export interface StoredJournal {
  readonly head: Head | undefined;
  readonly rows: readonly JournalRow[];
}

/**
 * Calls `visit` for each event in order, and returns the first break in the chain, if any. With `from`, the
 * rows are those that follow that head.
 */
export function walkChain(
  journal: string,
  { head, rows }: StoredJournal,
  visit: (event: Envelope) => void,
  from?: Head,
): AuditFinding | undefined {
  const skipped = from?.count ?? 0;
  let prev: string | null = from?.hash ?? null;

  for (const [index, row] of rows.entries()) {
    const seq = skipped + index + 1;
    const fault = (cause: FindingCause, text: string): AuditFinding => ({
      journal,
      seq,
      cause,
      message: `event ${seq} ${text}`,
    });

    if (typeof row.body !== "string" || computeDigest(row.body) !== row.hash) {
      return fault("altered", "does not match its hash: it was changed");
    }

    const event = parseEvent(row.body);
    if (!isObject(event)) return fault("unreadable", "is no JSON object");
    if (event.journal !== journal) return fault("foreign", "belongs to another journal");
    if (event.seq !== seq || row.seq !== seq)
      return fault(...describeMisplacedEvent(rows.slice(index + 1), seq, event.seq));
    if (event.prev !== prev) return fault("chain", "does not follow from the event before it");

    try {
      visit(event as unknown as Envelope);
    } catch {
      return fault("unreadable", "makes no sense at this place in the journal");
    }
    prev = row.hash;
  }

  return checkHead(journal, head, skipped + rows.length, prev);
}

/** As `walkChain`, but throws JOURNAL_BROKEN at a break. */
export function walkChainOrThrow(
  journal: string,
  stored: StoredJournal,
  visit: (event: Envelope) => void,
): void {
  const finding = walkChain(journal, stored, visit);
  if (!finding) return;

  throw new ProvisoError(
    "JOURNAL_BROKEN",
    `The journal ${journal} is broken, so it authorizes nothing: ${finding.message}. ` +
      "Run `proviso audit`, and restore .proviso from a backup.",
  );
}

function parseEvent(body: string): unknown {
  try {
    return parseExact(body);
  } catch {
    return undefined;
  }
}

function describeMisplacedEvent(
  rest: readonly JournalRow[],
  seq: number,
  found: unknown,
): [FindingCause, string] {
  if (found === seq) return ["altered", "is stored under another number"];
  if (typeof found === "number" && found < seq) return ["duplicate", `is a duplicate of event ${found}`];

  const later = rest.some((row) => {
    const event = parseJson(row.body);
    return isObject(event) && event.seq === seq;
  });

  return later
    ? ["reordered", `is out of order: event ${found} stands in its place`]
    : ["missing", `is missing: event ${found} stands in its place`];
}

function checkHead(
  journal: string,
  head: Head | undefined,
  count: number,
  last: string | null,
): AuditFinding | undefined {
  if (head ? count > 0 && head.count === count && head.hash === last : count === 0) return undefined;

  if (head && head.count > count) {
    const message = `event ${count + 1} is missing: the head counts ${head.count} events`;
    return { journal, seq: count + 1, cause: "missing", message };
  }

  const message = head ? `the head does not match the last event, ${count}` : `no head closes event ${count}`;

  return { journal, seq: count, cause: "head", message };
}
