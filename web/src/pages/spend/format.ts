// Formats costs and totals for the spend and run pages.

import type { TotalsView } from "../../../../src/project/budget/views.ts";
import type { Cost } from "../../../../src/project/views.ts";
import { formatCount } from "../../ui/count.ts";

export function formatCost({ spent, estimated, unknown_calls }: Cost): string {
  const known = spent.map(({ amount, currency }) => `${amount} ${currency ?? "(no currency)"}`);
  const unknown = unknown_calls > 0 ? [`${formatCount(unknown_calls, "call")} of unknown cost`] : [];

  return `${estimated ? "about " : ""}${[...known, ...unknown].join(" + ")}`;
}

/** With a call of unknown cost, the total is only a lower bound, and a bound of zero reads as "unknown". */
export function formatSpent({ spent, unknown_calls }: TotalsView): string {
  if (unknown_calls === 0) return spent;

  return Number(spent) === 0 ? "unknown" : `at least ${spent}`;
}
