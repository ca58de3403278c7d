// Notes that an operation was refused for want of a decision, which no journal shows. The inbox and notifications
// read them. A note permits nothing, so one that cannot be read or written is done without.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { computeDigest } from "../../core/digest.ts";
import { isObject, parseJson } from "../../core/json.ts";
import type { RunState } from "../../journal/state.ts";

export interface RefusalNote {
  /** When the operation was first refused. Absent once it has been allowed again. */
  readonly at?: string;
  /** The run's last decision at that time, from `findLastDecisionSeq`. */
  readonly after: number;
  /** How often the operation was allowed after a refusal. */
  readonly round: number;
}

/** The operations that were refused since the run's last decision, each with the time of its first refusal. */
export function listRefusals(home: string, state: RunState): { operation: string; at: string }[] {
  return [...new Set(state.plan.gates.flatMap(({ gate }) => gate.grants))].flatMap((operation) => {
    const { at, after } = readRefusalNote(home, state.run, operation);

    return at !== undefined && after === findLastDecisionSeq(state) ? [{ operation, at }] : [];
  });
}

/** Only the first refusal after each decision is written. */
export function noteRefusal(home: string, state: RunState, operation: string): void {
  const last = readRefusalNote(home, state.run, operation);
  const after = findLastDecisionSeq(state);
  if (last.at !== undefined && last.after === after) return;

  writeNote(getNotePath(home, state.run, operation), { ...last, after, at: new Date().toISOString() });
}

export function clearRefusal(home: string, { run }: RunState, operation: string): void {
  const { at, after, round } = readRefusalNote(home, run, operation);

  if (at !== undefined) writeNote(getNotePath(home, run, operation), { after, round: round + 1 });
}

export function readRefusalNote(home: string, run: string, operation: string): RefusalNote {
  try {
    const note = parseJson(readFileSync(getNotePath(home, run, operation), "utf8"));
    if (isObject(note)) return note as unknown as RefusalNote;
  } catch {}

  return { after: 0, round: 0 };
}

/** The position in the run's journal of its last decision at a human gate, or 0. */
function findLastDecisionSeq({ plan, ownDecisions }: RunState): number {
  return Math.max(
    0,
    ...plan.gates.map(({ id, action }) => (action ? 0 : (ownDecisions.get(id)?.event.seq ?? 0))),
  );
}

function getNotePath(home: string, run: string, operation: string): string {
  return join(home, "refusals", `${run}.${computeDigest(operation).slice(-16)}`);
}

function writeNote(path: string, note: RefusalNote): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify(note));
  } catch {}
}
