// Tells which files a step's command is known not to write. It looks at no file.
import { resolve } from "node:path";
import { relativePath } from "../../core/paths.ts";
import { listAccesses } from "../../gates/guard/accesses.ts";
import { parseCommands, type ShellCommand } from "../../gates/guard/commands.ts";
import { compilePathMatcher } from "./effect-files.ts";
import { ignoreUnreadable, type StepScript } from "./step-commands.ts";

/** Programs that write no file but those that `listAccesses` names. */
const predictable = new Set(
  (
    ": [ [[ cat cd cmp cp cut date diff done echo false fi grep head install jq ls mkdir mv printf rm rsync " +
    "scp set sha256sum sleep tail tar tee test touch tr true wc"
  ).split(" "),
);

/** Matches nothing if any of the commands may write files that it does not name. */
export function compileReadOnlyMatcher(
  scripts: readonly StepScript[],
  root: string,
): (path: string) => boolean {
  const commands = listCommands(scripts, root);
  const accesses = commands.flatMap(listAccesses);
  const isKnown =
    commands.every(({ program }) => program === "" || predictable.has(program)) &&
    accesses.every(({ kind, path }) => kind === "read" || (kind !== "run" && !path.includes("$"))) &&
    !commands.some(({ program, args }) => program === "tar" && !/^-?[a-z]*c/.test(args[0] ?? ""));
  if (!isKnown) return () => false;

  const isWritten = compilePathMatcher(
    root,
    accesses
      .filter(({ kind }) => kind !== "read")
      .map(({ path }) => relativePath(root, resolve(path)))
      .flatMap((path) => (/[*?[{]/.test(path) ? [path, `${path}/**`] : path)),
  );

  return (path) => !isWritten(path);
}

function listCommands(scripts: readonly StepScript[], root: string): ShellCommand[] {
  try {
    return scripts.flatMap(({ line, env }) => parseCommands(line, root, env));
  } catch (error) {
    return ignoreUnreadable(error);
  }
}
