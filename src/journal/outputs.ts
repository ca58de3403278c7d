import { canonical, type Digest, digestOf, digestOfJson } from "../core/digest.ts";
import type { Json } from "../core/json.ts";
import type { Step } from "../workflow/plan.ts";
import { childrenOf } from "../workflow/structure.ts";
import { type Attempt, type RunState, stepState } from "./state.ts";

/** A value that can be a subject: what templates read, the text that `diff` shows, and its digest. */
export interface Value {
  readonly value: Json;
  readonly text: string;
  readonly digest: Digest;
  /** `text` is only the start of what the digest covers. */
  readonly partial: boolean;
}

export function valueFrom(value: Json): Value {
  const text = typeof value === "string" ? value : canonical(value);

  return { value, text, digest: digestOf(text), partial: false };
}

/** A step's output: a list for `each`, a map for `parallel`. `undefined` unless all of it was observed. */
export function outputOf(state: RunState, step: Step): Value | undefined {
  const { latest, items, renewedAt } = stepState(state, step.id);
  // What was composed before a frame was dropped is no longer the step's output.
  const observed = (attempt: Attempt | undefined): Value | undefined =>
    attempt && attempt.intent.seq > renewedAt ? observedOutput(attempt) : undefined;

  if (step.action?.kind === "parallel") {
    const children = childrenOf(step);
    const parts = children.map((child) => outputOf(state, child));
    return joined(parts, (values) =>
      Object.fromEntries(children.map(({ id }, at) => [id, values[at] ?? null])),
    );
  }
  if (!step.each) return observed(latest.get(""));

  const parts = items?.map((key) => observed(latest.get(key)));

  return parts && joined(parts, (values) => values);
}

function observedOutput(attempt: Attempt | undefined): Value | undefined {
  const observation = attempt?.observation;
  if (observation?.kind !== "complete" || observation.output === undefined) return undefined;

  const whole = valueFrom(observation.output);
  if (observation.stdout === undefined) return whole;

  return {
    value: withoutFinalNewlines(whole.text),
    text: whole.text,
    digest: observation.stdout,
    partial: observation.stdout !== whole.digest,
  };
}

function joined(parts: readonly (Value | undefined)[], join: (values: Json[]) => Json): Value | undefined {
  if (!parts.every((part) => part !== undefined)) return undefined;

  const whole = valueFrom(join(parts.map((part) => part.value)));
  if (!parts.some((part) => part.partial)) return whole;

  return { ...whole, digest: digestOfJson(parts.map((part) => part.digest)), partial: true };
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end -= 1;

  return text.slice(0, end);
}
