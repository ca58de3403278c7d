import { type Diagnostic, type LocatedStep, listStrings, parseBind } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import type { Bind } from "../plan.ts";
import { listTemplatePaths } from "../template.ts";
import { parsePath } from "../value-path.ts";
import { areSameOrNested, createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";

/** Checks each gate's `binds`: every entry must name something that exists, and not the gate's own step. */
export function* checkBinds(workflow: IndexedWorkflow): Generator<Diagnostic> {
  for (const located of workflow.steps) {
    if (!located.step.gate) continue;

    const entries = listStrings(located.step.gate.binds, [...located.at, "gate", "binds"]);

    if (entries.length > 0 && entries.every(({ text }) => parseBind(text).kind === "exclude")) {
      yield createStepDiagnostic(
        located,
        ["gate", "binds"],
        "binds has only exclusions. Add what the gate is about.",
      );
    }

    for (const { text, at } of entries) {
      const bind = parseBind(text);
      const error =
        findReferenceError(bind, workflow) ??
        findEntryError(bind) ??
        findOwnOutputError(bind, located, workflow);

      if (error) yield { at, message: `${quote(text)} ${error}` };
    }
  }
}

/** What is wrong with an entry in itself. The caller puts the entry in front of the message. */
export function findEntryError({ kind, text }: Bind): string | undefined {
  if (text.trim() === "") return kind === "git" ? "has no pathspec. Write git:. for all." : "names nothing.";
  if (/^(\/|~\/|[A-Za-z]:[\\/])/.test(text)) return "is absolute. Write it relative to the project.";
  if (kind === "exclude" && parseBind(text).kind !== "path")
    return "must exclude a path, a folder or a glob.";

  return undefined;
}

function findReferenceError({ kind, text }: Bind, { document, byId }: IndexedWorkflow): string | undefined {
  const inputs = document.inputs ?? {};

  if (kind === "input" && !Object.hasOwn(inputs, text)) {
    return `names no input.${didYouMean(text, Object.keys(inputs))}`;
  }

  if (kind === "budget" && !Object.hasOwn(document.budgets ?? {}, text)) {
    return `names no budget.${didYouMean(text, Object.keys(document.budgets ?? {}))}`;
  }
  if (kind === "context" && !byId.get(text)?.step.retrieve) {
    const retrieving = [...byId].flatMap(([id, { step }]) => (step.retrieve ? [id] : []));
    return `names no retrieve step.${didYouMean(text, retrieving)}`;
  }

  return kind === "step" && !byId.has(text) ? `names no step.${didYouMean(text, byId.keys())}` : undefined;
}

function findOwnOutputError(
  { kind, text }: Bind,
  located: LocatedStep,
  { byId }: IndexedWorkflow,
): string | undefined {
  const paths = listTemplatePaths(text).map(parsePath);
  const ids =
    kind === "step" || kind === "context"
      ? [text]
      : paths.flatMap((path) => (path && "step" in path ? [path.step] : []));
  const isOwn = ids.flatMap((id) => byId.get(id) ?? []).some((read) => areSameOrNested(read, located));

  return isOwn
    ? "is its own step's result, which changes as the check runs. Bind it in a later gate."
    : undefined;
}
