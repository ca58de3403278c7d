// Matches globs one path segment at a time, so that a walk can skip the folders that cannot match.

import { resolve } from "node:path";
import { type FileFault, fileFault } from "../../core/file-tree.ts";
import { expandBraces, maxAlternatives } from "./braces.ts";
import { escapeGlob } from "./escape.ts";
import { compileWildcard, parseLiteral } from "./wildcard.ts";

export const maxPatternLength = 4096;
export const tooLong = fileFault(`is longer than ${maxPatternLength} characters`);

/** The unmatched remainder of one pattern. `rest` is a trailing `**`, and `deep` is any other `**`. */
type GlobState =
  | { readonly kind: "end" | "rest" }
  | { readonly kind: "deep"; readonly next: GlobState }
  | { readonly kind: "name"; readonly test: (name: string) => boolean; readonly next: GlobState };

/** The remainders that apply below one folder. A walk stops where there are none. */
export type Glob = readonly GlobState[];

/** A pattern, split into its literal leading path and the segments after it. */
export interface GlobPattern {
  readonly base: string;
  readonly parts: readonly string[];
}

const end: GlobState = { kind: "end" };
const rest: GlobState = { kind: "rest" };

export const matchAll: Glob = [end, rest];

export function parseGlob(root: string, text: string): GlobPattern[] | FileFault {
  if (text.length > maxPatternLength) return tooLong;

  const patterns = expandBraces(text)?.filter((alternative) => alternative !== "");

  return (
    patterns?.map((one) => splitPattern(root, one)) ??
    fileFault(`has more than ${maxAlternatives} alternatives`)
  );
}

export function splitPattern(root: string, text: string): GlobPattern {
  const parts = resolve(escapeGlob(root), text).split("/").slice(1);
  const wild = parts.findIndex((part) => parseLiteral(part) === undefined);
  const fixed = parts.splice(0, wild < 0 ? parts.length : wild);

  if (wild >= 0 && text.endsWith("/")) parts.push("**");

  return { base: `/${fixed.map(parseLiteral).join("/")}`, parts };
}

/** Compiles patterns' segments into a glob that is relative to their base. */
export function compileGlob(patterns: readonly (readonly string[])[]): Glob {
  const steps = new Set<GlobState>();

  for (const parts of patterns) addState(steps, parts.reduceRight(prependSegment, end));

  return [...steps];
}

/** Compiles patterns into a glob that starts at `/`. */
export function compileAbsoluteGlob(patterns: readonly GlobPattern[]): Glob {
  return compileGlob(
    patterns.map(({ base, parts }) => [...base.split("/").filter(Boolean).map(escapeGlob), ...parts]),
  );
}

/** The glob that remains after one path segment. */
export function advance(glob: Glob, name: string): Glob {
  if (glob.includes(rest)) return matchAll;

  const steps = new Set<GlobState>();

  for (const step of glob) {
    if (step.kind === "deep") addState(steps, step);
    else if (step.kind === "name" && step.test(name)) addState(steps, step.next);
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

function prependSegment(next: GlobState, part: string, index: number, parts: readonly string[]): GlobState {
  if (part === "*" && next === end && parts[index - 1] === "**") return rest;
  if (part !== "**") return { kind: "name", test: compileWildcard(part), next };
  if (next === end) return rest;

  return next.kind === "name" ? { kind: "deep", next } : next;
}

function addState(steps: Set<GlobState>, step: GlobState): void {
  steps.add(step);
  if (step.kind === "deep") steps.add(step.next);
}
