// Lists the programs that a step's `run` starts, following package.json scripts and shell scripts. It runs nothing.
import { dirname, join, resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { getOwn, isObject, type JsonObject, parseJson } from "../../core/json.ts";
import { parseCommands, type ShellCommand } from "../../gates/guard/commands.ts";
import { type PackageCall, parsePackageCall } from "../../gates/guard/package-scripts.ts";
import type { ShellVariables } from "../../gates/guard/variables.ts";
import type { Step } from "../../workflow/plan.ts";
import { MissingValueError, render, type TemplateScope } from "../../workflow/template.ts";
import { listScriptCommands } from "./shell-scripts.ts";

/** A step's command as one shell line, and its `env`, with their templates filled in. */
export interface StepScript {
  readonly line: string;
  readonly env: ShellVariables;
}

export interface StepShellCommand extends ShellCommand {
  /** The package.json that a package manager reads for this command. */
  readonly manifest?: PackageManifest;
  /** It comes from a shell script that the step runs. */
  readonly isInScript?: true;
}

export interface PackageManifest {
  readonly path: string;
  readonly content: JsonObject;
}

export interface CommandSource {
  /** The project's folder. */
  readonly dir: string;
  /** Set beside the step's `env`. */
  readonly variables?: ShellVariables;
  /** The text of the file at an absolute path, if there is one. */
  readText(path: string): Promise<string | undefined>;
}

const maxScriptDepth = 3;

/** Stands for a template that has no value yet, as a variable that is never known. */
const unknownValue = "$?";

/** In the order in which they run. Throws `HOOK_INPUT_INVALID` for a command that is too long or too deep to read. */
export async function listStepCommands(
  { line, env }: StepScript,
  source: CommandSource,
): Promise<StepShellCommand[]> {
  return followScripts(parseCommands(line, source.dir, { ...env, ...source.variables }), source, []);
}

/** A step that is no `run` has an empty line. */
export function renderScript(step: Step, scope: TemplateScope): StepScript {
  return renderCommand(step.action?.kind === "run" ? step.action.command : undefined, step, scope);
}

/** A step with no `probe` has an empty line. */
export function renderProbe(step: Step, scope: TemplateScope): StepScript {
  return renderCommand(step.probe, step, scope);
}

function renderCommand(command: Step["probe"], { env }: Step, scope: TemplateScope): StepScript {
  if (command === undefined) return { line: "", env: {} };

  return {
    line: typeof command === "string" ? command : quoteWords(command.map((word) => fill(word, scope))),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value, scope)])),
  };
}

/** Renders a template, or gives a word that no path or ref equals. */
function fill(template: string, scope: TemplateScope): string {
  try {
    return render(template, scope);
  } catch (error) {
    if (error instanceof MissingValueError) return unknownValue;
    throw error;
  }
}

/** `running` holds the scripts under way, so that one which calls itself is read once. */
async function followScripts(
  commands: readonly ShellCommand[],
  source: CommandSource,
  running: readonly string[],
  depth = 0,
): Promise<StepShellCommand[]> {
  const all: StepShellCommand[] = [];

  for (const command of commands) {
    const call = parsePackageCall(command);
    const manifest = call && (await findManifest(resolve(call.dir), source));
    if (!call || !manifest) {
      // A script that is too intricate to follow leaves the rest of the step readable.
      const followed =
        depth < maxScriptDepth
          ? await listScriptCommands(command, source.readText)
              .then((inner) => followScripts(inner, source, running, depth + 1))
              .catch(ignoreUnreadable)
          : [];

      all.push(command, ...followed.map((one): StepShellCommand => ({ ...one, isInScript: true })));
      continue;
    }

    const manager: StepShellCommand = { ...command, manifest };
    // `npm version` commits, and `npm publish` packs, after the scripts that prepare for it.
    const later = call.scripts.findIndex((name) => /^(post|publish$)/.test(name));

    for (const [index, name] of call.scripts.entries()) {
      if (index === later) all.push(manager);

      const key = `${manifest.path}:${name}`;
      if (running.includes(key)) continue;

      const inner = parseCommands(
        buildScriptLine(manifest, call, name),
        dirname(manifest.path),
        command.variables,
      );
      all.push(...(await followScripts(inner, source, [...running, key], depth)));
    }

    if (later === -1) all.push(manager);
  }

  return all;
}

/** No commands, for the error of a line that is too long or too deep to read. */
export function ignoreUnreadable(error: unknown): StepShellCommand[] {
  if (error instanceof ProvisoError && error.code === "HOOK_INPUT_INVALID") return [];
  throw error;
}

function buildScriptLine(
  { content: { scripts } }: PackageManifest,
  { main, args }: PackageCall,
  name: string,
): string {
  const script = isObject(scripts) ? getOwn(scripts as JsonObject, name) : undefined;
  if (typeof script !== "string") return "";

  return name === main ? `${script} ${quoteWords(args)}` : script;
}

/** The nearest package.json at or above a folder. */
async function findManifest(folder: string, source: CommandSource): Promise<PackageManifest | undefined> {
  const path = join(folder, "package.json");
  const text = await source.readText(path);
  if (text === undefined)
    return dirname(folder) === folder ? undefined : findManifest(dirname(folder), source);

  const content = parseJson(text.replace(/^\ufeff/, ""));

  return { path, content: isObject(content) ? (content as JsonObject) : {} };
}

function quoteWords(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(" ");
}
