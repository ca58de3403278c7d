import { faultsDealt, type Tally, workDone } from "./checks/coverage.ts";
import { check } from "./checks/index.ts";
import type { ChaosRecord } from "./record.ts";
import type { Scale } from "./scale.ts";

const mostShown = 5;

export interface Report {
  readonly passed: boolean;
  readonly lines: readonly string[];
}

export function reportOf(record: ChaosRecord, scale: Pick<Scale, "verifications" | "runs">): Report {
  const [faults, work, outcomes] = [faultsDealt(record), workDone(record, scale), check(record)];
  const violations = outcomes.flatMap((outcome) => outcome.violations).length;
  const isEnough = [...faults, ...work].every(({ count, least }) => count >= least);

  const lines = [
    "Faults",
    ...faults.map(lineOf),
    "Work",
    ...work.map(lineOf),
    lineOf({
      what: `events audited, in ${record.audit.journals} journals`,
      count: record.audit.events,
      least: 0,
    }),
    "Checks",
    ...outcomes.flatMap(({ promise, violations: found }) => [
      `${(found.length > 0 ? "FAILED" : "ok").padStart(8)}  ${promise}`,
      ...found.slice(0, mostShown).map((violation) => `            ${violation}`),
      ...(found.length > mostShown ? [`            and ${found.length - mostShown} more`] : []),
    ]),
    conclusionOf(violations, isEnough),
  ];

  return { passed: violations === 0 && isEnough, lines };
}

function lineOf({ what, count, least }: Tally): string {
  return `${`${count}`.padStart(8)}  ${what}${count < least ? ` (TOO FEW: ${least} needed)` : ""}`;
}

function conclusionOf(violations: number, isEnough: boolean): string {
  if (violations > 0) return `Failed: ${violations} ${violations === 1 ? "violation" : "violations"}.`;

  return isEnough ? "Passed." : "Failed: too little happened for the checks to mean anything.";
}
