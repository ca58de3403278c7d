// The context frames that `retrieve` steps store, and the result of verifying one.
import type { Digest } from "../core/digest.ts";

/** A frame that a `retrieve` step holds. It is stored in the step's observation. */
export interface HeldFrame {
  /** The provider's key in the workflow. */
  readonly provider_id: string;
  readonly frame_id: string;
  readonly content_digest?: Digest;
  readonly kind: string;
  /** Its citation label, such as "docs/refunds.md lines 12-30". */
  readonly cite: string;
  readonly uri?: string;
  readonly content: string;
  readonly token_cost: number;
  /**
   * It is no longer valid, and its provider could not be asked for a replacement. It is left out of the
   * composed text but stays a subject, so no gate holds without it. It is used again if the provider confirms
   * it.
   */
  readonly lapsed?: true;
}

export function getFrameKey(step: string, { provider_id, frame_id }: HeldFrame): string {
  return `context:${step}/${provider_id}/${frame_id}`;
}

/** Why a stored frame may no longer be used. The names are those of the context protocol. */
export type DropReason =
  "UnknownProvider" | "VerifyUnsupported" | "NoDigest" | "VerifyFailed" | "Stale" | "Gone" | "Unknown";

/** Whether a provider confirms that a stored frame is still current. */
export type FrameValidity =
  | { readonly valid: true }
  | {
      readonly valid: false;
      readonly reason: DropReason;
      /** What went wrong, if the reason is `VerifyFailed`. */
      readonly detail?: string;
    };
