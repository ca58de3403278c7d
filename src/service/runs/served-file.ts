// Keeps requests from reading files outside the served project, or learning a file's content from an error.

import { realpath } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { homeName, locateWorkflow } from "../../project/locate.ts";

/** The workflow that a request names. A file outside the project gets the same error as a missing one. */
export async function resolveServedFile(dir: string, named: string | undefined): Promise<string> {
  const path = named === undefined ? relative(dir, locateWorkflow(dir).file) : named;
  const real = await realpath(resolve(dir, path)).catch(() => undefined);
  const segments = real === undefined ? [".."] : relative(await realpath(dir), real).split(sep);

  if (segments.some((segment) => segment === ".." || segment.toLowerCase() === homeName)) {
    throw new ProvisoError(
      "WORKFLOW_NOT_FOUND",
      `There is no workflow ${JSON.stringify(path)} in the served project. Give a path from its folder.`,
    );
  }

  return join(dir, ...segments);
}

/** Replaces a parse error that could quote the file, since a request may name any file of the project, such as .env. */
export function hideFileContent(error: unknown, dir: string, file: string): unknown {
  const isInvalid = error instanceof ProvisoError && error.code === "WORKFLOW_INVALID";
  if (!isInvalid || file === locateWorkflow(dir).file) return error;

  const name = relative(dir, file);

  return new ProvisoError(
    "WORKFLOW_INVALID",
    `${name} is no valid workflow. See why with \`proviso check ${name}\` in the served project.`,
  );
}
