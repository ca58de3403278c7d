import type { Cost } from "../journal/cost.ts";
import type { StepOutcome } from "../journal/events.ts";

/** A progress event of a run. Except for `output`, it is reported only after it is committed. */
export type Progress =
  | { readonly type: "run"; readonly run: string; readonly workflow: string; readonly resumed: boolean }
  | {
      readonly type: "step_started";
      readonly step: string;
      readonly visit: number;
      /**
       * Why it starts. `refresh`: its subjects changed, or it had failed. `resume`: the run had failed here.
       * `renew`: some of its context frames are no longer valid. `outdated`: files changed after it ran.
       */
      readonly cause: "visit" | "refresh" | "resume" | "renew" | "outdated";
    }
  | {
      readonly type: "attempt_started";
      readonly step: string;
      readonly item: string | null;
      /** Counts within the visit, for the step or item. */
      readonly attempt: number;
      readonly agent?: string;
    }
  | { readonly type: "items"; readonly step: string; readonly done: number; readonly total: number }
  | { readonly type: "lock_wait"; readonly step: string; readonly lock: string }
  /** Secrets are masked; control characters are not. */
  | {
      readonly type: "output";
      readonly step: string;
      readonly item: string | null;
      readonly bytes: Uint8Array;
    }
  | {
      readonly type: "step_finished";
      readonly step: string;
      readonly outcome: StepOutcome;
      readonly reason: string | null;
      /** Its gate was already decided, so nothing was run or asked. */
      readonly held: boolean;
      readonly advisory: boolean;
      /** The cost of this round, if anything in it was metered. */
      readonly cost: Cost | null;
    };

/** A promise from an `output` report holds the command's output back until it resolves. */
export type Reporter = (progress: Progress) => void | Promise<void>;
