// Checks each step's `when`: it has one form, names what exists, and is not inside a check.

import { type Diagnostic, type LocatedStep, listStrings, parseBind, parseCondition } from "../document.ts";
import { quote } from "../nearest.ts";
import { isPlaceholder, listTemplatePaths, placeholderStart } from "../template.ts";
import { parsePath } from "../value-path.ts";
import { findEntryError } from "./binds.ts";
import { areSameOrNested, createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";
import { checkTemplatePaths } from "./templates.ts";

const oneForm = "when takes either value, with an optional equals, or changed, with an optional base.";

export function* checkConditions(workflow: IndexedWorkflow): Generator<Diagnostic> {
  for (const located of workflow.steps) {
    const { step, groups } = located;
    const condition = parseCondition(step);
    if (!condition) continue;

    const check = groups.find(({ gate }) => gate);
    if (check) {
      const advice = "Put when on the group, or give each step in it a gate of its own instead.";
      yield createStepDiagnostic(
        located,
        ["when"],
        `Step "${step.id}" is part of the check "${check.id}", which cannot pass without it. ${advice}`,
      );
    }

    const keys = typeof step.when === "object" ? Object.keys(step.when).sort().join() : "value";
    if (!["value", "equals,value", "changed", "base,changed"].includes(keys))
      yield createStepDiagnostic(located, ["when"], oneForm);
    else if (condition.kind === "changed") yield* checkChangedPaths(located);
    else yield* checkValue(located, workflow, condition.template, condition.equals !== undefined);
  }
}

function* checkValue(
  located: LocatedStep,
  workflow: IndexedWorkflow,
  template: string,
  isCompared: boolean,
): Generator<Diagnostic> {
  const at = [...located.at, "when"];
  const paths = listTemplatePaths(template).map(parsePath);

  if (!paths.every(Boolean) || (isCompared ? paths.length === 0 : !isPlaceholder(template))) {
    const example = `${placeholderStart} inputs.NAME }}`;
    yield {
      at,
      message: `when takes no expression. Write ${quote(example)}, or { value: ${quote(example)}, equals: TEXT }.`,
    };
    return;
  }

  yield* checkTemplatePaths([{ text: template, at }], workflow, {
    item: "has no value in when, which is about the whole step.",
    feedback: "differs from visit to visit, so it cannot decide whether a skip still holds.",
  });

  const read = paths.flatMap((path) => (path && "step" in path ? (workflow.byId.get(path.step) ?? []) : []));
  const isSibling = ({ groups }: LocatedStep): boolean =>
    groups.length > 0 && groups[0] === located.groups[0];
  if (read.some((other) => areSameOrNested(other, located) || isSibling(other)))
    yield {
      at,
      message: "when is decided before its step or group starts, so it cannot read their results.",
    };
}

function* checkChangedPaths({ step: { when }, at }: LocatedStep): Generator<Diagnostic> {
  const { changed, base } = typeof when === "object" ? when : {};
  const entries = listStrings(changed, [...at, "when", "changed"]);

  if (entries.every(({ text }) => parseBind(text).kind === "exclude"))
    yield {
      at: [...at, "when", "changed"],
      message: 'changed has only exclusions. Add "." for all other files.',
    };

  for (const entry of entries) {
    const bind = parseBind(entry.text);
    const error = ["path", "exclude", "git"].includes(bind.kind) ? findEntryError(bind) : "names no file.";
    if (error) yield { at: entry.at, message: `${quote(entry.text)} ${error}` };
  }

  for (const entry of [...entries, ...listStrings(base, [...at, "when", "base"])]) {
    if (entry.text.includes(placeholderStart))
      yield { at: entry.at, message: "changed and base cannot hold a template." };
  }
}
