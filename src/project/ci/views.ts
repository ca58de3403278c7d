// What `proviso ci` reports.
import type { ProofView } from "../queries/check-proof.ts";

export interface CheckOutcome {
  readonly step: string;
  readonly status: string;
  readonly blocking: boolean;
  /** The end of what it printed, unless it passed. */
  readonly output?: string;
}

/** A problem, and the file that it is about. The path is from the top of the repository. */
export interface Annotation {
  readonly level: "error" | "warning";
  readonly title: string;
  readonly message: string;
  readonly file: string;
  readonly line?: number;
}

export interface CiFindings {
  readonly accepted: boolean;
  readonly annotations: readonly Annotation[];
  readonly proof?: ProofView;
  readonly checks?: readonly CheckOutcome[];
  /** With `checks`: the gates that CI does not judge, such as a review. */
  readonly left_out?: readonly string[];
}

export interface CiView extends CiFindings {
  readonly commit: string;
  /** The commit that the policy was read from. */
  readonly base: string;
  readonly workflow: string;
  readonly plan: string;
}
