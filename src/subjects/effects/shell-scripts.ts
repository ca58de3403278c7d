// Recognises a command that runs a shell script, and lists the script's commands. It runs nothing.
import { basename, dirname } from "node:path";
import {
  joinUnresolved,
  parseCommands,
  type ShellCommand,
  shellPrograms,
} from "../../gates/guard/commands.ts";

const shellShebang = /^#!.*[/ ](ba|da|z|k)?sh\b/;
const ownFolder = /\$\(dirname (-- )?"?\$(0|\{0\}|\{BASH_SOURCE(\[0\])?\}|BASH_SOURCE)"?\)/g;
const currentBranch =
  /\$\(git (branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)\)/g;

/** None if the command runs no shell script. Throws as `commandsOf` does. */
export async function listScriptCommands(
  command: ShellCommand,
  readText: (path: string) => Promise<string | undefined>,
): Promise<ShellCommand[]> {
  const { program, args, lead, cwd, variables } = command;
  const isByShell = shellPrograms.test(program) || program === "." || program === "source";
  if (isByShell && args.some((word) => /^-[a-z]*c[a-z]*$/.test(word)) && args[0]?.startsWith("-")) return [];

  const at = args.findIndex(
    (word, index) => !/^[-+]/.test(word) && !/^-[a-z]*o$/.test(args[index - 1] ?? ""),
  );
  const name = isByShell ? args[at] : lead.find((word) => word.includes("/") && basename(word) === program);
  if (name === undefined) return [];

  const path = joinUnresolved(cwd, name);
  const text = await readText(path);
  if (text === undefined || text.includes("\0")) return [];
  if (!isByShell && text.startsWith("#!") && !shellShebang.test(text)) return [];

  const operands = isByShell ? args.slice(at + 1) : args;
  const positional = Array.from({ length: 9 }, (_, index) => [
    String(index + 1),
    /\bshift\b/.test(text) ? undefined : operands[index],
  ]);
  const plain = text.replace(ownFolder, "${proviso_script_folder}").replace(currentBranch, "HEAD");

  return parseCommands(plain, cwd, {
    ...variables,
    ...Object.fromEntries(positional),
    proviso_script_folder: dirname(path),
  });
}
