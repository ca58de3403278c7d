import { type Fault, type PlacedStep, parseBind, textsIn } from "../document.ts";
import { didYouMean, quote } from "../nearest.ts";
import type { Bind } from "../plan.ts";
import { pathsIn } from "../template.ts";
import { parsePath } from "../value-path.ts";
import { faultIn, type Outline, overlap } from "./rule.ts";

/** Checks each gate's `binds`: every entry must name something that exists, and not the gate's own step. */
export function* bindFaults(outline: Outline): Generator<Fault> {
  for (const placed of outline.steps) {
    if (!placed.step.gate) continue;

    const entries = textsIn(placed.step.gate.binds, [...placed.at, "gate", "binds"]);

    if (entries.length > 0 && entries.every(({ text }) => parseBind(text).kind === "exclude")) {
      yield faultIn(placed, ["gate", "binds"], "binds has only exclusions. Add what the gate is about.");
    }

    for (const { text, at } of entries) {
      const bind = parseBind(text);
      const complaint =
        referenceComplaint(bind, outline) ?? entryComplaint(bind) ?? ownOutput(bind, placed, outline);

      if (complaint) yield { at, message: `${quote(text)} ${complaint}` };
    }
  }
}

/** What is wrong with an entry in itself. The caller puts the entry in front of the message. */
export function entryComplaint({ kind, text }: Bind): string | undefined {
  if (text.trim() === "") return kind === "git" ? "has no pathspec. Write git:. for all." : "names nothing.";
  if (/^(\/|~\/|[A-Za-z]:[\\/])/.test(text)) return "is absolute. Write it relative to the project.";
  if (kind === "exclude" && parseBind(text).kind !== "path")
    return "must exclude a path, a folder or a glob.";

  return undefined;
}

function referenceComplaint({ kind, text }: Bind, { document, byId }: Outline): string | undefined {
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

function ownOutput({ kind, text }: Bind, placed: PlacedStep, { byId }: Outline): string | undefined {
  const paths = pathsIn(text).map(parsePath);
  const ids =
    kind === "step" || kind === "context"
      ? [text]
      : paths.flatMap((path) => (path && "step" in path ? [path.step] : []));
  const isOwn = ids.flatMap((id) => byId.get(id) ?? []).some((read) => overlap(read, placed));

  return isOwn
    ? "is its own step's result, which changes as the check runs. Bind it in a later gate."
    : undefined;
}
