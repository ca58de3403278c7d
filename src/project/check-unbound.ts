import { stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import type { FileEntry, Look } from "../subjects/files.ts";
import { workingTree } from "../subjects/working-tree.ts";
import { type Fault, stepsOf } from "../workflow/document.ts";
import { bindersOf, wordsOf } from "../workflow/named-files.ts";
import { quote } from "../workflow/nearest.ts";
import type { Command, GateStep, Plan } from "../workflow/plan.ts";
import type { WorkflowDocument } from "../workflow/schema.ts";
import { lookUp, pathsIn, render, type Scope } from "../workflow/template.ts";

/** Files that a step with `requires` runs, and that could change after the approval without voiding it. */
export async function unboundFileFaults(
  document: WorkflowDocument,
  plan: Plan,
  dir: string,
): Promise<Fault[]> {
  const scope = scopeOfDefaults(document);
  const boundBy = boundFiles(plan, workingTree(dir).look(), scope);
  const faults: Fault[] = [];

  for (const { step, at } of stepsOf(document)) {
    const { requires, action } = plan.byId.get(step.id) ?? {};
    if (requires === undefined || action?.kind !== "run") continue;

    for (const file of await filesNamedBy(action.command, dir, scope)) {
      // Any one granting gate authorizes the step, so each must bind the file.
      for (const gate of plan.gates.filter(({ gate }) => gate.grants.includes(requires))) {
        if ((await boundBy(gate)).has(file)) continue;

        const message =
          `Step "${step.id}" runs ${quote(file)}, which gate "${gate.id}" does not bind, ` +
          "so it could change after the approval. Add it to that gate's binds.";
        faults.push({ at: [...at, "run"], message });
      }
    }
  }

  return faults;
}

/** Before a run, only the inputs' defaults are known. */
function scopeOfDefaults({ inputs = {} }: WorkflowDocument): Scope {
  const defaults = Object.entries(inputs).flatMap(([name, input]) =>
    input?.default === undefined ? [] : [[name, input.default] as const],
  );

  return { inputs: Object.fromEntries(defaults), step: () => undefined, feedback: "" };
}

function renderIfKnown(template: string, scope: Scope): string[] {
  const known = pathsIn(template).every((path) => lookUp(path, scope) !== undefined);

  return known ? [render(template, scope)] : [];
}

async function filesNamedBy(command: Command, dir: string, scope: Scope): Promise<Set<string>> {
  const files = new Set<string>();

  for (const word of wordsOf(command).flatMap((word) => renderIfKnown(word, scope))) {
    const path = resolve(dir, word);
    const parts = relative(dir, path).split(sep);
    if (parts[0] === "..") continue;

    const stats = await stat(path).catch(() => undefined);
    if (stats?.isFile()) files.add(parts.join("/"));
  }

  return files;
}

function boundFiles(plan: Plan, look: Look, scope: Scope): (gate: GateStep) => Promise<ReadonlySet<string>> {
  const known = new Map<GateStep, ReadonlySet<string>>();

  return async (gate) => {
    const cached = known.get(gate);
    if (cached) return cached;

    const files = new Set<string>();
    for (const binder of bindersOf(gate, plan)) {
      for (const file of (await look.expand(entriesOf(binder, scope))).files.keys()) files.add(file);
    }

    known.set(gate, files);
    return files;
  };
}

function entriesOf({ gate }: GateStep, scope: Scope): FileEntry[] {
  return gate.binds.flatMap(({ kind, text }) =>
    kind === "input" || kind === "step" || kind === "context"
      ? []
      : renderIfKnown(text, scope).map((text) => ({ kind, text })),
  );
}
