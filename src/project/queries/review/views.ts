import type { Digest } from "../../../core/digest.ts";
import type { Level } from "../../../gates/gate.ts";
import type { RunStatus } from "../../../journal/events.ts";
import type {
  Change,
  Cost,
  DecisionSummary,
  DiffView,
  GateView,
  Obstacle,
  ShownState,
  Unlocks,
} from "../../views.ts";

/** All that a person needs to decide a gate, from one look, without the subjects' content. */
export interface ReviewView extends Unlocks {
  readonly run: string;
  readonly workflow: string;
  readonly gate: string;
  readonly standing: StandingView;
  /** What the subjects are compared with: the decision in `standing.last`, git's HEAD, or nothing. */
  readonly against: "decision" | "head" | "nothing";
  readonly subjects: readonly SubjectView[];
  readonly missing: DiffView["missing"];
}

/** Where a gate stands. Its size does not grow with the subjects, so it can be polled. */
export interface StandingView extends Pick<DiffView, "last_decision" | "newest" | "refusals"> {
  readonly status: RunStatus;
  readonly state: ShownState;
  /** `null` while any subject is missing. */
  readonly digest: Digest | null;
  /** The decision in force. */
  readonly last: DecisionSummary | null;
  readonly obstacles: readonly Obstacle[];
  /** As in `RunView`. */
  readonly replaced: boolean;
  readonly approvers?: GateView["approvers"];
  /** The gates that it depends on, directly or not, and the blocking gates that its operations need too. */
  readonly rests_on: readonly UpstreamView[];
  readonly cost: Cost | null;
}

export interface UpstreamView {
  readonly id: string;
  readonly level: Level;
  readonly state: ShownState;
  readonly blocking: boolean;
  /** How many of its subjects differ from those of its last decision. */
  readonly changed: number;
  readonly decided_at: string | null;
}

export interface SubjectView {
  readonly key: string;
  readonly label?: string;
  readonly change: Change["change"] | "unchanged";
  readonly before?: Digest;
  readonly after?: Digest;
  /** What changed about a file besides its content: its mode, or a link that leads to it. */
  readonly note?: string;
}

export type PatchView = Pick<Change, "patch" | "note">;
