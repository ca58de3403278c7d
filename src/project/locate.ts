// Finds a project's folder and its workflow file, by walking up from the current folder.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { isNestedWorktree } from "../git/worktrees.ts";
import { hasNote } from "../store/notes.ts";
import { homeName } from "../store/project-home.ts";

export { homeName };

export const workflowNames = ["proviso.yaml", "proviso.yml"] as const;

/** The nearest folder, from `start` up, that holds a workflow, or has or had a store. */
export function findProject(start: string): string {
  const dir = walkUp(start);
  if (dir !== undefined) return dir;

  throw new ProvisoError(
    "PROJECT_NOT_FOUND",
    `There is no proviso project in ${resolve(start)} or above it. Start one with \`proviso init\`, or name one with -C.`,
  );
}

/** Finds the workflow file and its folder, which is the project. The default is the nearest proviso.yaml. */
export function locateWorkflow(start: string, file?: string): { dir: string; file: string } {
  if (file !== undefined) return { dir: dirname(resolve(start, file)), file: resolve(start, file) };

  const dir = walkUp(start) ?? resolve(start);
  const name = workflowNames.find((candidate) => existsSync(join(dir, candidate))) ?? workflowNames[0];

  return { dir, file: join(dir, name) };
}

export function resolveExistingFolder(path: string): string {
  if (existsSync(path)) return resolve(path);

  throw new ProvisoError("PROJECT_NOT_FOUND", `There is no folder ${resolve(path)}.`);
}

function walkUp(start: string): string | undefined {
  for (let dir = resolveExistingFolder(start); ; dir = dirname(dir)) {
    // A project whose store was deleted still counts, so that the project above it does not answer in its
    // place.
    if ([homeName, ...workflowNames].some((name) => existsSync(join(dir, name))) || hasNote(dir)) return dir;
    // The checkout around a nested worktree does not answer for it.
    if (dir === dirname(dir) || isNestedWorktree(dir)) return undefined;
  }
}
