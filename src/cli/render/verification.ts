import type {
  CitedPassage,
  ModelUsage,
  RequirementResult,
  VerificationResult,
} from "../../project/verify/views.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { wrap } from "../terminal/wrap.ts";
import { marked } from "./marks.ts";
import { renderTable } from "./table.ts";
import { count } from "./units.ts";

const longestPassage = 400;

export function renderVerification(
  { verifier, outcome }: VerificationResult,
  passages: ReadonlyMap<string, readonly CitedPassage[]>,
  style: Style,
): string[] {
  const { verdict, requirements, steps, usage = [] } = outcome;

  const stopped = steps
    .filter(({ status }) => status !== "succeeded")
    .flatMap(({ id, status, reason = "" }) => [
      marked(status, `step ${id} ${status === "failed" ? status : "was skipped"}`, style),
      ...indented(reason, style),
    ]);

  const judged = requirements.flatMap((requirement) => [
    marked(requirement.outcome, `${requirement.id}: ${oneLine(requirement.statement)}`, style),
    ...indented(requirement.reason, style),
    ...(passages.get(requirement.id) ?? []).flatMap((passage) => renderPassage(passage, style)),
    ...renderDrift(requirement, style),
  ]);

  const title = `${verifier.name} ${verifier.version} ${verdict === "inconclusive" ? "is " : ""}${verdict}`;
  const spent = new Spending();
  spent.add(usage);

  return [
    ...stopped,
    ...judged,
    "",
    ...spent.lines(),
    marked(verdict, `${title}: ${tallied(requirements)}.`, style),
  ];
}

/** Requests and tokens, summed for each model. */
export class Spending {
  readonly #models = new Map<string, { requests: number; input: number; output: number; unknown: number }>();

  add(usage: readonly ModelUsage[]): void {
    for (const { model, input_tokens, output_tokens } of usage) {
      const sum = this.#models.get(model) ?? { requests: 0, input: 0, output: 0, unknown: 0 };

      sum.requests++;
      sum.input += input_tokens ?? 0;
      sum.output += output_tokens ?? 0;
      if (input_tokens === null || output_tokens === null) sum.unknown++;

      this.#models.set(model, sum);
    }
  }

  lines(): string[] {
    return [...this.#models].map(([model, { requests, input, output, unknown }]) => {
      const known = unknown < requests || input + output > 0 ? `, ${input} tokens in and ${output} out` : "";
      const rest = unknown > 0 ? `, tokens unknown for ${unknown}` : "";

      return visible(`${model}: ${count(requests, "request")}${known}${rest}`);
    });
  }
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}

/** Foreign text stays off the margin, where it could pose as a verdict. */
export function indented(text: string, style: Style, margin = "    "): string[] {
  if (text.trim() === "") return [];

  return wrap(visible(oneLine(text)), style.columns - margin.length).map((row) => margin + row);
}

function renderPassage({ source, place, text }: CitedPassage, style: Style): string[] {
  const words = oneLine(text);
  const shown = words.length > longestPassage ? `${words.slice(0, longestPassage)}…` : words;

  return [
    ...indented(`${source}, ${place}`, style).map((row) => style.paint("cyan", row)),
    ...indented(shown, style, "    │ "),
  ];
}

function renderDrift({ detail }: RequirementResult, style: Style): string[] {
  const figure = (value: number | null) => ({
    text: value === null ? "" : String(Number(value.toPrecision(4))),
  });

  const rows = Object.values(detail?.drift.features ?? {}).map(({ feature, score, threshold, verdict }) => [
    { text: feature },
    figure(score),
    figure(threshold),
    { text: verdict === "NoDrift" ? "no drift" : verdict.toLowerCase() },
  ]);

  if (rows.length === 0) return [];

  return renderTable(["feature", "score", "threshold", "verdict"], rows, style).map((row) => `    ${row}`);
}

function tallied(requirements: readonly RequirementResult[]): string {
  const counted = (["passed", "failed", "inconclusive", "not_applicable"] as const).flatMap((name) => {
    const amount = requirements.filter(({ outcome }) => outcome === name).length;

    return amount > 0 ? [`${amount} ${name.replace("_", " ")}`] : [];
  });

  return counted.join(", ") || "no requirements";
}
