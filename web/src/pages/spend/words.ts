import type { TotalsView } from "../../../../src/project/budget/views.ts";
import type { Cost } from "../../../../src/project/views.ts";

export function counted(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

export function costInWords({ spent, estimated, unknown_calls }: Cost): string {
  const known = spent.map(({ amount, currency }) => `${amount} ${currency ?? "(no currency)"}`);
  const unknown = unknown_calls > 0 ? [`${counted(unknown_calls, "call")} of unknown cost`] : [];

  return `${estimated ? "about " : ""}${[...known, ...unknown].join(" + ")}`;
}

/** With a call of unknown cost in it, a total is only a floor, and a floor of zero says nothing. */
export function spentInWords({ spent, unknown_calls }: TotalsView): string {
  if (unknown_calls === 0) return spent;

  return Number(spent) === 0 ? "unknown" : `at least ${spent}`;
}
