// Labels and phrases that the review page's parts share.

import { formatCount } from "../../ui/count.ts";
import type { DecisionKind } from "../../../../src/gates/gate.ts";
import type { ReviewView } from "../../../../src/project/queries/review/views.ts";

interface Wording {
  readonly verb: string;
  readonly done: string;
  readonly key: string;
  readonly look: string;
}

export const decisions: Readonly<Record<DecisionKind, Wording>> = {
  waived: { verb: "Waive", done: "Waived", key: "w", look: "" },
  rejected: { verb: "Reject", done: "Rejected", key: "r", look: "danger" },
  changes_requested: { verb: "Request changes", done: "Changes requested", key: "c", look: "" },
  approved: { verb: "Approve", done: "Approved", key: "a", look: "primary" },
};

export function scopeOf({ subjects }: ReviewView): string {
  const present = subjects.filter(({ after }) => after).length;
  const unchanged = subjects.filter(({ change }) => change === "unchanged").length;

  return (
    formatCount(present, "subject") + (unchanged > 0 ? ` (${unchanged.toLocaleString("en")} unchanged)` : "")
  );
}

export function shortDigest(digest: string): string {
  return digest.replace("sha256:", "").slice(0, 12);
}
