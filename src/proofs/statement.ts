// Builds and parses the in-toto Statement that a proof signs: the approved subjects and the run's journal.

import * as z from "zod";
import { canonicalJson, type Subjects } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import { parseExact, parseUnambiguous } from "../core/exact-json.ts";
import { auditRun } from "../journal/audit/run.ts";
import type { StoredJournal } from "../journal/chain.ts";
import { exportLines } from "../journal/export.ts";
import type { RunState } from "../journal/state.ts";
import { keyToPath } from "../subjects/keys.ts";

const statementType = "https://in-toto.io/Statement/v1";
const predicateType = "urn:proviso:proof:v1";

const statementSchema = z.object({
  _type: z.literal(statementType),
  subject: z.array(z.object({ name: z.string(), digest: z.strictObject({ sha256: z.string() }) })),
  predicateType: z.literal(predicateType),
  predicate: z.object({
    operation: z.string(),
    run: z.string(),
    plan: z.string(),
    events: z.array(z.looseObject({ hash: z.string() })),
    head: z.object({ count: z.number(), hash: z.string() }),
  }),
});

export type Statement = z.infer<typeof statementSchema>;

/** A run's stored journal and the state that it folds to. */
export interface ProvedRun {
  readonly stored: StoredJournal;
  readonly state: RunState;
}

export function buildStatement(
  operation: string,
  { stored, state }: ProvedRun,
  approved: Subjects,
): Statement {
  const events = Array.from(exportLines(state.run, stored), (line) => parseExact<{ hash: string }>(line));
  const { count, head } = events.pop() as unknown as { count: number; head: string };

  return {
    _type: statementType,
    subject: listStatementSubjects(approved),
    predicateType,
    predicate: { operation, run: state.run, plan: state.plan.digest, events, head: { count, hash: head } },
  };
}

/**
 * Lists the approved files by name. A Statement needs at least one subject, so a gate without files lists
 * its values.
 */
export function listStatementSubjects(approved: Subjects): Statement["subject"] {
  const keys = Object.keys(approved).sort();
  const files = keys.filter((key) => keyToPath(key) !== undefined);

  return (files.length > 0 ? files : keys).map((key) => ({
    name: keyToPath(key) ?? key,
    digest: { sha256: String(approved[key]).replace("sha256:", "") },
  }));
}

export function parseStatement(payload: Buffer): Statement {
  const value = parseUnambiguous(payload.toString(), Number.POSITIVE_INFINITY);

  // Return the original and not zod's copy, because the events are hashed exactly as they were written.
  if (statementSchema.safeParse(value).success) return value as Statement;

  throw new ProvisoError("PROOF_UNREADABLE", `What was signed is no Statement of the type ${predicateType}.`);
}

/** Rebuilds the journal's rows from the events in a Statement. */
export function extractJournal({ predicate: { events, head } }: Statement): StoredJournal {
  try {
    return {
      head,
      rows: events.map(({ hash, ...event }, index) => ({ seq: index + 1, hash, body: canonicalJson(event) })),
    };
  } catch {
    throw createJournalError("an event is not canonical JSON");
  }
}

/**
 * Audits the journal and returns its state. Throws if the hash chain is broken or the audit finds anything.
 */
export function auditAndFold(run: string, stored: StoredJournal): ProvedRun {
  const { findings, state } = auditRun(run, stored);
  if (findings.length > 0 || !state) throw createJournalError(findings[0]?.message ?? "it is empty");

  return { stored, state };
}

function createJournalError(reason: string): ProvisoError {
  return new ProvisoError("PROOF_JOURNAL_BROKEN", `The run's journal fails its audit: ${reason}.`);
}
