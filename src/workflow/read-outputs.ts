// Finds which steps read the output of which other steps.

import { attemptTemplatesOf, listOf, parseBind, sourceOf, stepsOf, textsIn } from "./document.ts";
import type { Bind } from "./plan.ts";
import type { StepDocument, WorkflowDocument } from "./schema.ts";
import { pathsIn } from "./template.ts";
import { parsePath } from "./value-path.ts";

/** The ids of the steps whose output a template, an `each` or a `step:` subject reads. */
export function readOutputsOf(document: WorkflowDocument): ReadonlySet<string> {
  const paths = [
    ...textsIn(document.env, []).flatMap(({ text }) => pathsIn(text)),
    ...stepsOf(document).flatMap(({ step }) => pathsReadBy(step)),
  ];

  return new Set(stepsIn(paths));
}

/** The ids of the steps whose output or frames this step reads. `env` includes what the step inherits. */
export function stepsReadBy(step: StepDocument, env: Readonly<Record<string, string>>): readonly string[] {
  const paths = Object.values(env).flatMap(pathsIn).concat(pathsReadBy(step));

  return [...new Set(stepsIn(paths))];
}

function stepsIn(paths: readonly string[]): readonly string[] {
  return paths.map(parsePath).flatMap((path) => (path?.root === "output" ? [path.step] : []));
}

function pathsReadBy(step: StepDocument): string[] {
  const source = step.each && sourceOf(step.each);

  return [
    ...attemptTemplatesOf(step, []).flatMap(({ text }) => pathsIn(text)),
    ...listOf(step.gate?.binds).map(parseBind).flatMap(pathsInBind),
    ...listOf(step.agent?.context).map((id) => `steps.${id}.output`),
    ...(source?.kind === "files" ? source.binds.flatMap(pathsInBind) : []),
    ...(source?.kind === "value" ? [source.path] : []),
  ];
}

function pathsInBind({ kind, text }: Bind): string[] {
  return kind === "step" || kind === "context" ? [`steps.${text}.output`] : pathsIn(text);
}
