// Chooses the changed files that a review names without showing their lines: lock files and generated files.

import { basename, dirname, join, relative } from "node:path";
import { listPathPrefixes } from "../../../gates/drift.ts";
import { checkAttributes } from "../../../git/attributes.ts";
import { findRepository } from "../../../git/repository.ts";
import type { FileSnapshot } from "../../../subjects/files.ts";
import { readBytes } from "../../../subjects/kept-content.ts";
import { isOutside } from "../../../subjects/sensitive.ts";
import type { SubjectChange } from "../../views.ts";

export type FoldReason = NonNullable<SubjectChange["folded"]>;

const lockFiles = new Set(
  [
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock",
    "poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock conda-lock.yml",
    "Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock mix.lock pubspec.lock flake.lock",
    "Podfile.lock Package.resolved packages.lock.json gradle.lockfile .terraform.lock.hcl",
  ].flatMap((line) => line.split(" ")),
);

const generatedAttributes = ["linguist-generated", "gitlab-generated"];

/**
 * Gives the reason for each path that is folded. A file counts as generated only if the base says so as well as
 * the working tree, so a change cannot hide its own files by marking them.
 */
export async function findFoldReasons(
  paths: readonly string[],
  now: FileSnapshot,
  base: FileSnapshot | undefined,
): Promise<Map<string, FoldReason>> {
  const [marksThen, marksNow] = await Promise.all([base && readMarks(paths, base), readMarks(paths, now)]);
  const reasons = new Map<string, FoldReason>();

  for (const path of paths) {
    const marks = [marksThen?.get(path), marksNow.get(path)];
    if (marks.includes(false) || basename(path) === ".gitattributes") continue;

    if (lockFiles.has(basename(path))) reasons.set(path, "lock_file");
    else if (marks.every(Boolean)) reasons.set(path, "generated");
  }

  return reasons;
}

/** Whether each path is marked as generated, or as not generated. A path with neither mark is left out. */
async function readMarks(paths: readonly string[], snapshot: FileSnapshot): Promise<Map<string, boolean>> {
  const marks = new Map<string, boolean>();
  const prefix = snapshot.root && findRepository(snapshot.root)?.prefix;
  if (prefix === undefined) return marks;

  const fromTop = paths.map((path) => join(prefix, path)).filter((path) => !isOutside(path));
  const toProjectPath = (path: string): string => relative(`/${prefix}`, `/${path}`);
  const files = new Map<string, Uint8Array>();

  for (const folder of new Set(fromTop.flatMap((path) => listPathPrefixes(path).map(dirname)))) {
    const name = join(folder, ".gitattributes");
    const bytes =
      snapshot.has?.(toProjectPath(name)) && (await readBytes(snapshot.read(toProjectPath(name))));
    if (bytes && bytes.length > 0) files.set(name, bytes);
  }
  if (files.size === 0) return marks;

  for (const [path, values] of await checkAttributes(files, fromTop, [...generatedAttributes, "diff"])) {
    const stated = generatedAttributes.flatMap((name) => values.get(name) ?? []);

    if (stated.length > 0)
      marks.set(
        toProjectPath(path),
        stated.every((value) => value === "set" || value === "true"),
      );
    else if (values.get("diff") === "unset") marks.set(toProjectPath(path), true);
  }

  return marks;
}
