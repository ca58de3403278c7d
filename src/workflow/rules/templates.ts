// Checks that every `${{ path }}` is closed, has a value where it is used, and is not in a shell string.

import { attemptTemplatesOf, type Fault, type PlacedStep, type PlacedText, textsIn } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import { isUnclosed, opening, pathsIn } from "../template.ts";
import { parsePath, type ValuePath } from "../value-path.ts";
import { faultIn, type Outline } from "./rule.ts";

/** The path roots that are not allowed in some part of a workflow, each with the reason. */
type Barred = Partial<Record<ValuePath["root"], string>>;

const noItem: Barred = { item: "has a value only in a step with each." };

const noGroupItem: Barred = { item: "has no value in a group's gate. Put the gate on the step inside." };

const noFeedback: Barred = { feedback: "differs from visit to visit, so it cannot name a subject." };

export function* templateFaults(outline: Outline): Generator<Fault> {
  yield* unreadable(textsIn(outline.document.env, ["env"]), outline, noItem);

  for (const placed of outline.steps) {
    const { step, at, groups } = placed;
    const barred = [step, ...groups].some(({ each }) => each) ? {} : noItem;
    const templates = attemptTemplatesOf(step, at);

    yield* shellFaults(placed);
    yield* unreadable(templates, outline, barred);
    if (!step.gate) continue;

    const barredInBinds = { ...(step.parallel ? noGroupItem : barred), ...noFeedback };
    yield* unreadable(textsIn(step.gate.binds, [...at, "gate", "binds"]), outline, barredInBinds);
  }
}

export function* unreadable(
  texts: readonly PlacedText[],
  outline: Outline,
  barred: Barred,
): Generator<Fault> {
  for (const { text, at } of texts) {
    if (isUnclosed(text)) {
      yield {
        at,
        message: "${{ is never closed with }}. For the characters themselves, write ${{ '${{' }}.",
      };
    }

    for (const path of pathsIn(text)) {
      const complaint = pathComplaint(path, outline, barred);
      if (complaint) yield { at, message: `The template path ${quote(path)} ${complaint}` };
    }
  }
}

export function pathComplaint(path: string, { document, byId }: Outline, barred: Barred): string | undefined {
  const parsed = parsePath(path);
  const inputs = document.inputs ?? {};

  if (!parsed) return "is unknown. Use inputs.NAME, steps.ID.output, steps.ID.status, item or feedback.";

  if (parsed.root === "input" && !Object.hasOwn(inputs, parsed.name)) {
    return `names no input.${didYouMean(parsed.name, Object.keys(inputs)) || " Declare it under inputs."}`;
  }
  if ("step" in parsed && !byId.has(parsed.step))
    return `names no step.${didYouMean(parsed.step, byId.keys())}`;

  return barred[parsed.root];
}

function* shellFaults(placed: PlacedStep): Generator<Fault> {
  for (const key of ["run", "probe"] as const) {
    const command = placed.step[key];
    if (typeof command !== "string" || !command.includes(opening)) continue;

    const path = pathsIn(command).find(parsePath) ?? "inputs.NAME";
    const advice = `Set env: { VALUE: ${quote(`${opening} ${path} }}`)} } and write "$VALUE", or use an argv list.`;
    yield faultIn(
      placed,
      [key],
      `A shell string cannot hold ${opening}: the value could become a command. ${advice}`,
    );
  }
}
