import { existsSync, readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { errorMessage, ProvisoError, systemErrorCode } from "../../../core/error.ts";
import { isVisibleToGit } from "../../../git/queries.ts";
import { detectToolchains } from "./detect.ts";
import { formatStarterWorkflow } from "./starter.ts";
import type { ProjectFolder } from "./toolchain.ts";

const fileName = "proviso.yaml";

export interface InitReport {
  readonly file: string;
  /** `git`, and the toolchains that were found. */
  readonly detected: readonly string[];
}

/** `proviso init`: writes a first workflow for the project in `dir`. */
export async function initProject(dir: string, options: { force: boolean }): Promise<InitReport> {
  const file = resolve(dir, fileName);
  const name = basename(resolve(dir)).replace(/\p{C}/gu, "").slice(0, 200).toWellFormed() || "project";
  // In a folder that git ignores, `git:.` would match nothing.
  const inGit = await isVisibleToGit(dir, fileName);
  const toolchains = detectToolchains(openFolder(dir));

  try {
    await writeFile(file, formatStarterWorkflow({ name, inGit, toolchains }), {
      flag: options.force ? "w" : "wx",
    });
  } catch (error) {
    throw createWriteError(file, error);
  }

  return { file, detected: [...(inGit ? ["git"] : []), ...toolchains.map(({ name }) => name)] };
}

function openFolder(dir: string): ProjectFolder {
  return {
    has: (path) => existsSync(join(dir, path)),
    text: (path) => orElse("", () => new TextDecoder().decode(readFileSync(join(dir, path)))),
    list: (path) => orElse([], () => readdirSync(join(dir, path))),
  };
}

function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function createWriteError(file: string, error: unknown): ProvisoError {
  const code = systemErrorCode(error) ?? errorMessage(error);

  return code === "EEXIST"
    ? new ProvisoError("WORKFLOW_EXISTS", `${file} already exists. To replace it: proviso init --force`)
    : new ProvisoError(
        "WORKFLOW_NOT_WRITTEN",
        `Cannot write ${file} (${code}). Check that its folder exists and is writable.`,
      );
}
