// Reads a step's output from the run's state.
import { canonicalJson, computeDigest, type Digest } from "../core/digest.ts";
import { withDoubles } from "../core/exact-json.ts";
import type { Json } from "../core/json.ts";
import type { Step } from "../workflow/plan.ts";
import { listChildren } from "../workflow/structure.ts";
import { type Attempt, type RunState, stepState } from "./state.ts";

/** A value that can be a subject: what templates read, the text that `diff` shows, and its digest. */
export interface SubjectValue {
  readonly value: Json;
  readonly text: string;
  readonly digest: Digest;
}

export function toSubjectValue(value: Json): SubjectValue {
  const text = typeof value === "string" ? value : canonicalJson(value);

  return { value, text, digest: computeDigest(text) };
}

/** Why a step has no output. The text completes a sentence that starts with the output's name. */
export interface NoOutput {
  readonly fault: string;
}

const noValue: NoOutput = { fault: "has no value" };

/** Completes a sentence that starts with the name of a text that masking changed. */
export const holdsSecret =
  "holds the value of a secret, and masking changed it. Leave the secret out of it, or, " +
  "if the match is by chance, give the secret a value that is no ordinary text";

/**
 * The form of a value that is hashed. Format 1 rounded numbers first, so its runs still do, to keep their
 * item keys and subjects.
 */
export function asDigested(state: RunState, value: Json): Json {
  return state.started.format === undefined ? withDoubles(value) : value;
}

/** As `readOutput`, for a caller that needs no reason. */
export function findOutput(state: RunState, step: Step): SubjectValue | undefined {
  const output = readOutput(state, step);

  return "fault" in output ? undefined : output;
}

/** A step's output: a list for `each`, a map for `parallel`. There is none unless all of it was kept unaltered. */
export function readOutput(state: RunState, step: Step): SubjectValue | NoOutput {
  const { latest, items, renewedAt, skip } = stepState(state, step.id);
  if (skip) return { fault: `has no value, since ${step.id} was skipped` };

  // An output from before the last renewal no longer counts.
  const observed = (attempt: Attempt | undefined): SubjectValue | NoOutput =>
    attempt && attempt.intent.seq > renewedAt ? readAttemptOutput(step, attempt) : noValue;

  if (step.action?.kind === "parallel") {
    const children = listChildren(step);
    const parts = children.map((child) => readOutput(state, child));
    return joinOutputs(parts, (values) =>
      Object.fromEntries(children.map(({ id }, at) => [id, values[at] ?? null])),
    );
  }
  if (!step.each) return observed(latest.get(""));

  const parts = items?.map((key) => observed(latest.get(key)));

  return parts ? joinOutputs(parts, (values) => values) : noValue;
}

function readAttemptOutput(step: Step, { observation }: Attempt): SubjectValue | NoOutput {
  if (observation?.kind !== "complete") return noValue;
  if (observation.masked) return { fault: `cannot be used: the output of ${step.id} ${holdsSecret}` };
  if (observation.output === undefined) {
    const hasReturned = step.action?.kind === "call" && observation.fault === undefined;
    return hasReturned
      ? describeUnkeptOutput(step, "returned more than 1 MiB, or what JSON cannot hold")
      : noValue;
  }

  const kept = toSubjectValue(observation.output);
  if (observation.stdout === undefined) return kept;
  if (observation.stdout === kept.digest) return { ...kept, value: withoutFinalNewlines(kept.text) };

  // Decoding puts U+FFFD for each bad byte, and at the very end for a character that the cut has split.
  const isCut = Buffer.byteLength(kept.text) >= 2 ** 20 && !kept.text.slice(0, -1).includes("\ufffd");

  return describeUnkeptOutput(
    step,
    isCut ? "printed more than 1 MiB" : "printed bytes that are not UTF-8 text",
  );
}

function describeUnkeptOutput({ id }: Step, cause: string): NoOutput {
  return { fault: `cannot be used: ${id} ${cause}. Have it write a file, and use that file instead` };
}

function joinOutputs(
  parts: readonly (SubjectValue | NoOutput)[],
  join: (values: Json[]) => Json,
): SubjectValue | NoOutput {
  const values: Json[] = [];

  for (const part of parts) {
    if ("fault" in part) return part;
    values.push(part.value);
  }

  return toSubjectValue(join(values));
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end -= 1;

  return text.slice(0, end);
}
