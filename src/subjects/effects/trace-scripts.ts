// Reads the scripts of a gate's checks and effects for the paths that they touch.
import { join } from "node:path";
import { getOrCompute } from "../../core/memoize.ts";
import { isWithin, relativePath } from "../../core/paths.ts";
import type { GateStep } from "../../workflow/plan.ts";
import type { FileSnapshot } from "../files.ts";
import { readBytes } from "../kept-content.ts";
import { approvedDir, ReadPaths } from "./read-paths.ts";
import { isShipping, listStepAccesses, type StepAccess } from "./step-accesses.ts";
import {
  type CommandSource,
  ignoreUnreadable,
  listStepCommands,
  type StepScript,
  type StepShellCommand,
} from "./step-commands.ts";

export interface GateScripts {
  readonly checks: readonly StepScript[];
  readonly effects: readonly StepScript[];
  readonly probes: readonly StepScript[];
}

export interface ScriptTrace {
  /** What names the paths: the effects' commands, the shell scripts that those run, or the probes. */
  readonly origin: "command" | "script" | "probe";
  readonly paths: ReadPaths;
  readonly isBuiltByCheck: boolean;
}

/** The text of each package.json and script that was asked for, by its absolute path. */
type Texts = Map<string, Promise<string | undefined>>;

// A gate is rechecked before each item of its effect, so its scripts are parsed again only when they change.
const lastTraces = new WeakMap<GateStep, { scripts: string; texts: Texts; traces: readonly ScriptTrace[] }>();

export async function traceScripts(
  {
    gate,
    snapshot,
    root,
  }: { readonly gate: GateStep; readonly snapshot: FileSnapshot; readonly root: string },
  gateScripts: GateScripts,
): Promise<readonly ScriptTrace[]> {
  const scripts = JSON.stringify([root, gateScripts]);
  const texts: Texts = new Map();
  const source = createSource(snapshot, root, texts);

  const last = lastTraces.get(gate);
  if (last?.scripts === scripts && (await areUnchanged(last.texts, source))) return last.traces;

  const traces = await traceAnew(source, gateScripts);
  lastTraces.set(gate, { scripts, texts, traces });

  return traces;
}

async function areUnchanged(texts: Texts, source: CommandSource): Promise<boolean> {
  for (const [path, text] of texts) if ((await source.readText(path)) !== (await text)) return false;

  return true;
}

async function traceAnew(source: CommandSource, scripts: GateScripts): Promise<ScriptTrace[]> {
  const list = (some: readonly StepScript[]): Promise<StepShellCommand[][]> =>
    Promise.all(some.map((script) => listStepCommands(script, source).catch(ignoreUnreadable)));
  const [checks, effects, probes] = [
    await list(scripts.checks),
    await list(scripts.effects),
    await list(scripts.probes),
  ];

  const listNamed = (commands: readonly StepShellCommand[]): StepAccess[] =>
    listStepAccesses(commands.filter(({ isInScript }) => !isInScript));
  const listInScripts = (commands: readonly StepShellCommand[]): StepAccess[] =>
    listStepAccesses(
      commands,
      (command, { kind }) => command.isInScript === true && (kind === "run" || isShipping(command)),
    );
  const programs = probes
    .flatMap((commands) => listStepAccesses(commands))
    .filter(({ kind }) => kind === "run");

  // Separate traces, so that a write in a script or a probe cannot unbind a path that the command itself
  // reads.
  return [
    { ...trace(source.dir, checks.flatMap(listNamed), effects.flatMap(listNamed)), origin: "command" },
    { ...trace(source.dir, checks.flatMap(listInScripts), effects.flatMap(listInScripts)), origin: "script" },
    { ...trace(source.dir, [], programs), origin: "probe" },
  ];
}

function trace(
  root: string,
  checks: readonly StepAccess[],
  effects: readonly StepAccess[],
): Omit<ScriptTrace, "origin"> {
  const paths = new ReadPaths(root);

  for (const access of checks) if (/^(write|fill|remove)$/.test(access.kind)) paths.add(access);
  for (const access of effects) paths.add(access);

  return { paths, isBuiltByCheck: checks.some(({ kind }) => kind === "build") };
}

/** The paths of the programs and scripts that a probe runs, relative to the project. */
export async function listProbePrograms(
  probe: StepScript,
  snapshot: FileSnapshot,
  root: string,
): Promise<string[]> {
  const source = createSource(snapshot, root, new Map());
  const traces = await traceAnew(source, { checks: [], effects: [], probes: [probe] });

  return traces.flatMap(({ paths }) => Array.from(paths.reads, ({ path }) => path));
}

function createSource(snapshot: FileSnapshot, root: string, texts: Texts): CommandSource {
  return {
    dir: root,
    variables: { PROVISO_APPROVED_DIR: approvedDir },
    readText: (path) => getOrCompute(texts, path, () => readProjectText(snapshot, root, path)),
  };
}

async function readProjectText(
  snapshot: FileSnapshot,
  root: string,
  absolute: string,
): Promise<string | undefined> {
  const path = isWithin(approvedDir, absolute) ? join(root, relativePath(approvedDir, absolute)) : absolute;

  return isWithin(root, path)
    ? (await readBytes(snapshot.read(relativePath(root, path))))?.toString()
    : undefined;
}
