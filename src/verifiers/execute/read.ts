// Reads the value at a card's path from the state of an execution.

import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import type { Extraction } from "../../documents/extraction.ts";
import { wholeTextOf } from "../../documents/whole-text.ts";
import type { Path, Requirement, Selector } from "../card/verifier.ts";
import type { Evidence } from "../evidence.ts";
import { type Execution, type Gap, gravest, inconclusive } from "./execution.ts";

export interface Found {
  readonly value: Json;
  readonly sources: readonly string[];
}

/** Reads the value at a path. A missing value is a gap, never `null`. */
export function read(execution: Execution, path: Path, requirement?: Requirement): Found | Gap {
  switch (path.root) {
    case "input": {
      const slot = execution.verifier.slots.get(path.slot);
      if (!execution.evidence.has(path.slot) && slot?.required === false) return selected(path, null, []);

      const evidence = evidenceIn(execution, path.slot);
      if ("gap" in evidence) return evidence;
      return selected(path, evidence.kind === "json" ? evidence.value : (evidence.declaration as Json), [
        path.slot,
      ]);
    }

    case "output": {
      const ended = execution.steps.get(path.step) ?? inconclusive(`the step ${path.step} has not run`);
      if ("gap" in ended) return ended;
      if (!path.isWholeText) return selected(path, ended.output, ended.sources);

      const text = wholeTextOf(ended.output as Extraction);
      return "fault" in text ? inconclusive(text.fault) : { ...text, sources: ended.sources };
    }

    case "status": {
      const ended = execution.steps.get(path.step);
      if (!ended) return inconclusive(`the step ${path.step} has not run`);
      if ("output" in ended) return { value: "succeeded", sources: ended.sources };
      return { value: ended.ran ? "failed" : "skipped", sources: [] };
    }

    case "judged":
      return plain(path, execution.judged.get(path.requirement)?.[path.member]);

    case "requirement":
      return plain(path, requirement?.[path.member]);
  }
}

/** Reads all of a call's inputs, or returns the worst gap among them. */
export function readAll(
  execution: Execution,
  paths: ReadonlyMap<string, Path>,
  requirement?: Requirement,
): ReadonlyMap<string, Found & { readonly path: Path }> | Gap {
  const found = new Map<string, Found & { readonly path: Path }>();
  const gaps: Gap[] = [];

  for (const [name, path] of paths) {
    const result = read(execution, path, requirement);
    if ("gap" in result) gaps.push(result);
    else found.set(name, { ...result, path });
  }

  return gravest(gaps) ?? found;
}

export function evidenceIn(
  execution: Execution,
  slot: string,
): Exclude<Evidence, { kind: "unusable" }> | Gap {
  const evidence = execution.evidence.get(slot);
  if (!evidence) return inconclusive(`the input ${slot} was not given`);

  return evidence.kind === "unusable"
    ? inconclusive(`the input ${slot} cannot be used: ${evidence.reason}`)
    : evidence;
}

function plain(path: Path, value: string | undefined): Found | Gap {
  return value === undefined ? missing(path) : { value, sources: [] };
}

function selected(
  path: Path & { readonly selectors: readonly Selector[] },
  root: Json,
  sources: readonly string[],
): Found | Gap {
  const value = select(root, path.selectors);

  return value === undefined ? missing(path) : { value, sources };
}

function missing(path: Path): Gap {
  return inconclusive(`${path.text} is missing`);
}

/** Applies selectors to a value. Wildcards give one flat list, which is missing if any of its items is. */
function select(root: Json, selectors: readonly Selector[]): Json | undefined {
  if (selectors.length === 0) return root;

  let values: readonly (Json | undefined)[] = [root];

  for (const selector of selectors) {
    values =
      selector === "*"
        ? values.flatMap((value) => (Array.isArray(value) ? value : [undefined]))
        : values.map((value) => member(value, selector));
    if (values.includes(undefined)) return undefined;
  }

  return selectors.includes("*") ? (values as readonly Json[]) : values[0];
}

function member(value: Json | undefined, selector: Exclude<Selector, "*">): Json | undefined {
  if (typeof selector === "number") return Array.isArray(value) ? value[selector] : undefined;

  return isObject(value) ? own(value as JsonObject, selector.field) : undefined;
}
