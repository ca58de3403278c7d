import type { ChaosRecord } from "../record.ts";
import { authority, overlaps, overruns, repeats } from "./effects.ts";
import { dispatches, endings, verdicts, words } from "./work.ts";

/** Each promise, and what finds its violations. */
const checks: Record<string, (record: ChaosRecord) => Iterable<string>> = {
  "every accepted execution has the right verdict": verdicts,
  "every owed dispatch arrived": dispatches,
  "every acknowledged decision is in its journal": words,
  "every accepted run came to its end": endings,
  "no effect ran twice": repeats,
  "no effect ran without authorization": authority,
  "holders of the lock never overlapped": overlaps,
  "the budget was not overrun": overruns,
  "every journal audits clean": audited,
  "no sound request was refused, and no process ended by itself": ({ mishaps }) => mishaps,
};

export interface Outcome {
  readonly promise: string;
  readonly violations: readonly string[];
}

export function check(record: ChaosRecord): Outcome[] {
  return Object.entries(checks).map(([promise, find]) => ({ promise, violations: [...find(record)] }));
}

function* audited({ audit, runs }: ChaosRecord): Iterable<string> {
  for (const { journal, message } of audit.findings) yield `${journal}: ${message}`;

  // One more is the project's.
  if (audit.journals <= runs.length)
    yield `the audit read ${audit.journals} journals, for ${runs.length} runs`;
}
