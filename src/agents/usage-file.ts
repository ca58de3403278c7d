import { readFileSync, rmSync, statSync } from "node:fs";
import { amountFrom, isNegative } from "../budgets/money.ts";
import type { Usage } from "../budgets/usage.ts";
import { parseUnambiguous } from "../core/exact-json.ts";
import { ExactNumber, simplified } from "../core/exact-number.ts";
import { isObject } from "../core/json.ts";

export const largestReport = 64 * 1024;

/** Reads and removes what a command wrote to `$PROVISO_USAGE`. `undefined` if it wrote nothing. */
export function takeUsage(path: string): Usage | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;

  try {
    const fit = stats.isFile() && stats.size <= largestReport;
    return usageFrom(fit ? parseUnambiguous(new TextDecoder().decode(readFileSync(path))) : undefined);
  } catch {
    return { basis: "unknown" };
  } finally {
    rmSync(path, { force: true, recursive: true });
  }
}

/** A report such as `{ cost: "0.12", input_tokens: 1, output_tokens: 1 }`. What is malformed or negative is unknown. */
export function usageFrom(report: unknown): Usage {
  if (!isObject(report)) return { basis: "unknown" };

  const cost = amountFrom(report.cost instanceof ExactNumber ? String(simplified(report.cost)) : report.cost);
  const { currency } = report;
  const named =
    typeof currency === "string" && /^[A-Za-z]{3,10}$/.test(currency) ? currency.toUpperCase() : undefined;
  const known = cost !== undefined && !isNegative(cost) && (currency === undefined || named !== undefined);
  const tokens = {
    input_tokens: countFrom(report.input_tokens),
    output_tokens: countFrom(report.output_tokens),
  };

  return known ? { basis: "exact", cost, currency: named, ...tokens } : { basis: "unknown", ...tokens };
}

/** A report from work that was cut short tells only a part of what it used. */
export function partial(usage: Usage | undefined): Usage | undefined {
  return usage && { basis: "unknown", cost: usage.cost, currency: usage.currency };
}

function countFrom(given: unknown): number | undefined {
  const value = given instanceof ExactNumber ? simplified(given) : given;

  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}
