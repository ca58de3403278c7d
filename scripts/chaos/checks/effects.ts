import { createHash } from "node:crypto";
import type { Began } from "../ledger.ts";
import { contentOf } from "../project.ts";
import type { ChaosRecord } from "../record.ts";

export function effectsIn({ ledger }: Pick<ChaosRecord, "ledger">): Began[] {
  return ledger.filter((line) => line.is === "began");
}

/** A run visits its effect once, so a second under another id counts too. */
export function* repeats(record: Pick<ChaosRecord, "ledger">): Iterable<string> {
  const seen = new Set<string>();

  for (const { run, effect } of effectsIn(record)) {
    if (seen.has(run)) yield `the effect ${effect} of run ${run} ran twice`;
    seen.add(run);
  }
}

/** The reviewer had approved the very bytes that the effect found, and the journal says so too. */
export function* authority({ ledger, journals }: ChaosRecord): Iterable<string> {
  const versions = new Map<string, string>();

  for (const line of ledger) {
    if (line.is === "approving") versions.set(line.run, line.version);
    if (line.is !== "began") continue;

    const { run, runner, approved, present } = line;
    const version = versions.get(run);
    const digest = `sha256:${createHash("sha256").update(`${present}\n`).digest("hex")}`;
    const isRecorded = journals[run]?.some(
      (event) =>
        event.type === "decision" &&
        event.gate === "review" &&
        event.decision === "approved" &&
        Object.values<string>(event.subjects).includes(digest),
    );

    if (version === undefined) yield `the effect of run ${run} ran before any approval`;
    else if (present !== contentOf(runner, version) || approved !== present)
      yield `the effect of run ${run} found "${present}" and the copy "${approved}", where the ${version} was approved`;
    else if (!isRecorded) yield `the journal of run ${run} holds no approval of "${present}"`;
  }
}

/** A holder that was killed writes no end. One that ends after another has begun was at work beside it. */
export function* overlaps({ ledger }: ChaosRecord): Iterable<string> {
  const holders = new Set<string>();
  let latest: Began | undefined;

  for (const line of ledger) {
    if (line.is === "approving") continue;
    const holder = `${line.run} ${line.pid}`;

    if (line.is === "began" && line.workflow === "locked") {
      holders.add(holder);
      latest = line;
    } else if (line.is === "ended" && holders.has(holder) && holder !== `${latest?.run} ${latest?.pid}`) {
      yield `run ${latest?.run} took the lock while run ${line.run} held it`;
    }
  }
}

export function* overruns(record: ChaosRecord): Iterable<string> {
  const spent = effectsIn(record).filter(({ workflow }) => workflow === "paid").length;
  const most = record.budget.perDay * record.budget.days;

  if (spent > most) yield `${spent} USD were spent from a budget of ${most}`;
}
