import type { Calibration, ErrorRate } from "../../verifiers/calibration.ts";
import type {
  ModelUsage,
  RequirementResult,
  VerdictName,
  VerificationResult,
} from "../../verifiers/result.ts";

export type { ErrorRate, ModelUsage, RequirementResult, VerdictName, VerificationResult };

export interface CitedPassage {
  /** The file's name, or the slot's for a value. */
  readonly source: string;
  readonly place: string;
  /** Empty where there is none to show, as in an image. */
  readonly text: string;
}

export interface VerificationView {
  readonly result: VerificationResult;
  /** What each requirement cites, by its id. It may extract documents, so only a report asks. */
  passages(): Promise<ReadonlyMap<string, readonly CitedPassage[]>>;
}

export interface CaseView {
  /** Counts data rows, from 1. */
  readonly row: number;
  readonly line: number;
  /** The paths in its cells, by slot. Absent if no column names files. */
  readonly files?: Readonly<Record<string, string>>;
  readonly verdict: VerdictName;
  /** Why the row could not be run. */
  readonly reason?: string;
  /** Those that failed or were inconclusive. */
  readonly requirements: readonly Omit<RequirementResult, "check" | "provenance">[];
  readonly usage?: readonly ModelUsage[];
}

export type VerdictCounts = Record<"total" | VerdictName, number>;

export interface DatasetView {
  readonly verifier: string;
  readonly fileSlots: readonly string[];
  /** In row order, as many together as are ready. They can be read once. */
  readonly cases: AsyncIterable<readonly CaseView[]>;
  /** Of the cases given so far. */
  readonly tally: Readonly<VerdictCounts>;
  /** Reads the file once more for its number of rows. `undefined` if it cannot, or is told to stop. */
  count(signal: AbortSignal): Promise<number | undefined>;
}

export interface CalibrationView extends Calibration {
  /** Where the evidence was written. */
  readonly file: string;
}
