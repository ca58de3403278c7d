// Reads git settings that change how files are checked out.

import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { childPath } from "../core/paths.ts";
import { findRepository } from "./repository.ts";
import { readGitOutput } from "./run.ts";

/** Whether a boolean setting that defaults to true is set to false in this folder. */
export async function isTurnedOff(folder: string, setting: string): Promise<boolean> {
  return (
    (await readGitOutput(folder, ["config", "--type=bool", "--default=true", "--get", setting])) === "false"
  );
}

export async function isTurnedOn(folder: string, setting: string): Promise<boolean> {
  return (await readGitOutput(folder, ["config", "--type=bool", "--get", setting])) === "true";
}

/**
 * Whether `core.fileMode` is off. Every snapshot asks, so git is started only if the config file leaves it in
 * doubt.
 */
export async function ignoresFileModes(folder: string): Promise<boolean> {
  const gitDir = findGitDir(folder);

  return (
    gitDir !== undefined &&
    !hasDefaultFileMode(findRepository(folder)?.commonDir ?? gitDir) &&
    isTurnedOff(folder, "core.fileMode")
  );
}

function findGitDir(folder: string): string | undefined {
  const gitDir = childPath(folder, ".git");
  if (existsSync(gitDir)) return gitDir;

  return folder === "/" ? undefined : findGitDir(dirname(folder));
}

/** Whether the repository's settings have the line that `git init` writes, and nothing that could override it. */
function hasDefaultFileMode(gitDir: string): boolean {
  try {
    const lines = readFileSync(childPath(gitDir, "config"), "utf8").split("\n");

    return (
      lines.filter((line) => /filemode|\[include|worktreeconfig/i.test(line)).join() === "\tfilemode = true"
    );
  } catch {
    return false;
  }
}
