// Finds the shell that runs a step's shell string.

import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "../core/actor.ts";
import type { StepCommand } from "../workflow/plan.ts";
import { buildShellArgv } from "../workflow/shell.ts";

/** The argv that runs a shell string, or why there is none. */
export function resolveShellArgv(
  script: string,
  shell: StepCommand | undefined,
  env: Environment,
): { readonly argv: readonly string[] } | { readonly fault: string } {
  const [name = "", ...options] = buildShellArgv(shell) ?? [];
  const program = name.includes("/") ? name : findProgram(name, env);
  if (program !== undefined) return { argv: [program, ...options, script] };

  return {
    fault:
      shell === undefined
        ? "shell strings run under bash, which is not on PATH. Install bash, or add `shell: sh` to the workflow"
        : `the shell ${JSON.stringify(name)} is not on PATH. Install it, or name another under \`shell\``,
  };
}

/** A step that narrows its own PATH still needs a shell, so proviso's PATH is searched too. */
function findProgram(name: string, env: Environment): string | undefined {
  return [env.PATH ?? "/usr/bin:/bin", process.env.PATH ?? ""]
    .flatMap((path) => path.split(delimiter))
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;

    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
