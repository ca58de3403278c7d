// Works out which package.json scripts a call of npm, pnpm, yarn or bun runs.

import { getOwn } from "../../core/json.ts";
import { joinUnresolved, type ShellCommand } from "./commands.ts";

/** What a call of npm, pnpm, yarn or bun runs from package.json. */
export interface PackageCall {
  /** The folder in which the search for package.json starts. */
  readonly dir: string;
  /** The subcommand, such as `publish`. It is `run` for a script. */
  readonly verb: string;
  /** The scripts that it runs if they exist, in order. */
  readonly scripts: readonly string[];
  /** The script that is given `args`. */
  readonly main: string | undefined;
  readonly args: readonly string[];
}

const folderOptions = /^(--prefix|--cwd|--dir|-C|-w|--workspace)$/;
const optionsWithValue = /^(--(filter|tag|access|otp|registry|loglevel|pack-destination|message)|-[Fm])$/;

const packing = ["prepack", "prepare", "postpack"];
const installing = ["preinstall", "install", "postinstall", "prepare"];
const lifecycles: Readonly<Record<string, readonly string[]>> = {
  ci: installing,
  i: installing,
  install: installing,
  pack: packing,
  publish: ["prepublishOnly", ...packing, "publish", "postpublish"],
  version: ["preversion", "version", "postversion"],
};

/** `undefined` if the command is no package manager. */
export function parsePackageCall({ program, args, dir: start }: ShellCommand): PackageCall | undefined {
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return undefined;

  const words: string[] = [];
  let dir = start;

  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    const [option = "", attached] = word.split("=");

    if (word === "--") {
      words.push(...args.slice(at + 1));
      break;
    }

    // To pnpm, `-w` means the workspace's root and takes no value.
    if (folderOptions.test(option) && !(program === "pnpm" && option === "-w"))
      dir = joinUnresolved(start, attached ?? args[++at] ?? "");
    else if (optionsWithValue.test(word)) at++;
    else if (!word.startsWith("-") || (program !== "npm" && words.length > 0)) words.push(word);
  }

  const [verb = "install", ...rest] = program === "yarn" && words[0] === "npm" ? words.slice(1) : words;
  const lifecycle = getOwn(lifecycles, verb);
  if (lifecycle) {
    const scripts = args.includes("--ignore-scripts") ? [] : lifecycle;
    return { dir, verb, scripts, main: undefined, args: rest };
  }

  const isExplicit = /^run(-script)?$/.test(verb);
  if (program === "npm" && !isExplicit && !/^(test|start|stop|restart)$/.test(verb))
    return { dir, verb, scripts: [], main: undefined, args: rest };

  const [main = "", ...passed] = isExplicit ? rest : [verb, ...rest];

  return { dir, verb: "run", scripts: [`pre${main}`, main, `post${main}`], main, args: passed };
}
