// Finds which steps read the output of which other steps.

import {
  listAttemptTemplates,
  listSteps,
  listStrings,
  parseBind,
  parseCondition,
  parseItemSource,
  toList,
} from "./document.ts";
import type { Bind } from "./plan.ts";
import type { StepDocument, WorkflowDocument } from "./schema.ts";
import { listTemplatePaths } from "./template.ts";
import { parsePath } from "./value-path.ts";

/** The ids of the steps whose output a template, an `each` or a `step:` subject reads. */
export function findStepsWithReadOutput(document: WorkflowDocument): ReadonlySet<string> {
  const paths = [
    ...listStrings(document.env, []).flatMap(({ text }) => listTemplatePaths(text)),
    ...listSteps(document).flatMap(({ step }) => listPathsReadBy(step)),
  ];

  return new Set(listStepIds(paths));
}

/** The ids of the steps whose output or frames this step reads. `env` includes what the step inherits. */
export function findStepsReadBy(
  step: StepDocument,
  env: Readonly<Record<string, string>>,
): readonly string[] {
  const paths = Object.values(env).flatMap(listTemplatePaths).concat(listPathsReadBy(step));

  return [...new Set(listStepIds(paths))];
}

function listStepIds(paths: readonly string[]): readonly string[] {
  return paths.map(parsePath).flatMap((path) => (path?.root === "output" ? [path.step] : []));
}

function listPathsReadBy(step: StepDocument): string[] {
  const source = step.each && parseItemSource(step.each);
  const condition = parseCondition(step);

  return [
    ...(condition?.kind === "value" ? listTemplatePaths(condition.template) : []),
    ...listAttemptTemplates(step, []).flatMap(({ text }) => listTemplatePaths(text)),
    ...toList(step.gate?.binds).map(parseBind).flatMap(listPathsInBind),
    ...toList(step.agent?.context).map((id) => `steps.${id}.output`),
    ...(source?.kind === "files" ? source.binds.flatMap(listPathsInBind) : []),
    ...(source?.kind === "value" ? [source.path] : []),
  ];
}

function listPathsInBind({ kind, text }: Bind): string[] {
  return kind === "step" || kind === "context" ? [`steps.${text}.output`] : listTemplatePaths(text);
}
