// The subjects that a `verify` step adds to its gate: its card and its inputs.

import { stringifyExact } from "../core/exact-json.ts";
import { SubjectSet } from "../gates/subject-set.ts";
import { asDigested, toSubjectValue } from "../journal/outputs.ts";
import { createScope } from "../journal/scope.ts";
import type { RunState } from "../journal/state.ts";
import type { Bind, Step, VerifyAction } from "../workflow/plan.ts";
import { MissingValueError } from "../workflow/template.ts";
import { resolveSlotInput } from "../workflow/verify-inputs.ts";
import { toValueSubject } from "./entries.ts";
import { escapeGlob } from "./glob/escape.ts";
import type { EachItem } from "./items.ts";

export interface VerifySubjects {
  readonly files: readonly Bind[];
  readonly values: readonly SubjectSet[];
}

/**
 * The card is bound twice: by its pinned digest, since that version judges, and by its files, so that a
 * reviewer sees edits to them.
 */
export function listVerifySubjects(
  state: RunState,
  step: Step,
  action: VerifyAction,
  item: EachItem | undefined,
): VerifySubjects {
  const scope = createScope(state, step, item?.value);
  const paths = [...action.card.files];
  const values = [toValueSubject(`card:${action.path}`, toSubjectValue(action.card.digest))];

  for (const slot of Object.keys(action.inputs)) {
    const key = `verify:${step.id}.${slot}${item ? `[${item.key.slice(-12)}]` : ""}`;

    try {
      const input = resolveSlotInput(action, slot, scope, step.each?.source.kind === "files");
      if ("path" in input) paths.push(input.path);
      else values.push(toValueSubject(key, toSubjectValue(stringifyExact(asDigested(state, input.value)))));
    } catch (error) {
      if (!(error instanceof MissingValueError || error instanceof RangeError)) throw error;
      values.push(
        SubjectSet.ofMissing(key, error instanceof MissingValueError ? error.reason : "has no value"),
      );
    }
  }

  return { files: paths.map((path) => ({ kind: "path", text: escapeGlob(path) })), values };
}
