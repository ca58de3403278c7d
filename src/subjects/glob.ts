// Matches globs one path segment at a time, so that a walk can skip the folders that cannot match.

import { resolve } from "node:path";
import { expandBraces, maxAlternatives } from "./braces.ts";
import { escapeGlob } from "./escape.ts";
import { type Fault, fault } from "./tree.ts";
import { literalOf, wildcard } from "./wildcard.ts";

export const maxPatternLength = 4096;
export const tooLong = fault(`is longer than ${maxPatternLength} characters`);

/** The unmatched remainder of one pattern. `rest` is a trailing `**`, and `deep` is any other `**`. */
type Step =
  | { readonly kind: "end" | "rest" }
  | { readonly kind: "deep"; readonly next: Step }
  | { readonly kind: "name"; readonly test: (name: string) => boolean; readonly next: Step };

/** The remainders that apply below one folder. A walk stops where there are none. */
export type Glob = readonly Step[];

/** A pattern, split into its literal leading path and the segments after it. */
export interface Pattern {
  readonly base: string;
  readonly parts: readonly string[];
}

const end: Step = { kind: "end" };
const rest: Step = { kind: "rest" };

export const everything: Glob = [end, rest];

export function parseGlob(root: string, text: string): Pattern[] | Fault {
  if (text.length > maxPatternLength) return tooLong;

  const patterns = expandBraces(text)?.filter((alternative) => alternative !== "");

  return (
    patterns?.map((one) => patternOf(root, one)) ?? fault(`has more than ${maxAlternatives} alternatives`)
  );
}

export function patternOf(root: string, text: string): Pattern {
  const parts = resolve(escapeGlob(root), text).split("/").slice(1);
  const wild = parts.findIndex((part) => literalOf(part) === undefined);
  const fixed = parts.splice(0, wild < 0 ? parts.length : wild);

  if (wild >= 0 && text.endsWith("/")) parts.push("**");

  return { base: `/${fixed.map(literalOf).join("/")}`, parts };
}

/** Compiles patterns' segments into a glob that is relative to their base. */
export function globOf(patterns: readonly (readonly string[])[]): Glob {
  const steps = new Set<Step>();

  for (const parts of patterns) enter(steps, parts.reduceRight(stepOf, end));

  return [...steps];
}

/** Compiles patterns into a glob that starts at `/`. */
export function absoluteGlobOf(patterns: readonly Pattern[]): Glob {
  return globOf(
    patterns.map(({ base, parts }) => [...base.split("/").filter(Boolean).map(escapeGlob), ...parts]),
  );
}

/** The glob that remains after one path segment. */
export function advance(glob: Glob, name: string): Glob {
  if (glob.includes(rest)) return everything;

  const steps = new Set<Step>();

  for (const step of glob) {
    if (step.kind === "deep") enter(steps, step);
    else if (step.kind === "name" && step.test(name)) enter(steps, step.next);
  }

  return [...steps];
}

export function matchesHere(glob: Glob): boolean {
  return glob.includes(end);
}

export function matchesAllBelow(glob: Glob): boolean {
  return glob.includes(rest);
}

export function canMatchBelow(glob: Glob): boolean {
  return glob.some((step) => step !== end);
}

function stepOf(next: Step, part: string, index: number, parts: readonly string[]): Step {
  if (part === "*" && next === end && parts[index - 1] === "**") return rest;
  if (part !== "**") return { kind: "name", test: wildcard(part), next };
  if (next === end) return rest;

  return next.kind === "name" ? { kind: "deep", next } : next;
}

function enter(steps: Set<Step>, step: Step): void {
  steps.add(step);
  if (step.kind === "deep") steps.add(step.next);
}
