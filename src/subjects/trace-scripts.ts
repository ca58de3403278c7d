// Reads the scripts of a gate's checks and effects for the paths that they touch.
import { join } from "node:path";
import { ProvisoError } from "../core/error.ts";
import type { GateStep } from "../workflow/plan.ts";
import type { Look } from "./files.ts";
import { bytesOf } from "./keep.ts";
import { remembered } from "./memo.ts";
import { isWithin, keyOf } from "./paths.ts";
import { approvedDir, ReadPaths } from "./read-paths.ts";
import { listStepAccesses, type StepAccess } from "./step-accesses.ts";
import { type CommandSource, listStepCommands, type StepScript } from "./step-commands.ts";

export interface ScriptTrace {
  readonly paths: ReadPaths;
  readonly isBuiltByCheck: boolean;
}

/** The text of each package.json that was asked for, by its absolute path. */
type Manifests = Map<string, Promise<string | undefined>>;

// A gate is looked at before each item of its effect, and its scripts are nearly always the same each time.
const lastTraces = new WeakMap<GateStep, { scripts: string; manifests: Manifests; trace: ScriptTrace }>();

export async function traceScripts(
  { gate, look, root }: { readonly gate: GateStep; readonly look: Look; readonly root: string },
  checks: readonly StepScript[],
  effects: readonly StepScript[],
): Promise<ScriptTrace> {
  const scripts = JSON.stringify([root, checks, effects]);
  const manifests: Manifests = new Map();
  const source: CommandSource = {
    dir: root,
    variables: { PROVISO_APPROVED_DIR: approvedDir },
    readText: (path) => remembered(manifests, path, () => readProjectText(look, root, path)),
  };

  const last = lastTraces.get(gate);
  if (last?.scripts === scripts && (await areUnchanged(last.manifests, source))) return last.trace;

  const trace = await traceAnew(source, checks, effects);
  lastTraces.set(gate, { scripts, manifests, trace });

  return trace;
}

async function areUnchanged(manifests: Manifests, source: CommandSource): Promise<boolean> {
  for (const [path, text] of manifests) if ((await source.readText(path)) !== (await text)) return false;

  return true;
}

async function traceAnew(
  source: CommandSource,
  checks: readonly StepScript[],
  effects: readonly StepScript[],
): Promise<ScriptTrace> {
  const paths = new ReadPaths(source.dir);
  let isBuiltByCheck = false;

  for (const script of checks) {
    for (const access of await listScriptAccesses(script, source)) {
      if (access.kind === "build") isBuiltByCheck = true;
      else if (/^(write|fill|remove)$/.test(access.kind)) paths.add(access);
    }
  }
  for (const script of effects)
    for (const access of await listScriptAccesses(script, source)) paths.add(access);

  return { paths, isBuiltByCheck };
}

/** None for a script that is too long or too deep to read. */
async function listScriptAccesses(script: StepScript, source: CommandSource): Promise<StepAccess[]> {
  try {
    return listStepAccesses(await listStepCommands(script, source));
  } catch (error) {
    if (error instanceof ProvisoError && error.code === "HOOK_INPUT_INVALID") return [];
    throw error;
  }
}

async function readProjectText(look: Look, root: string, absolute: string): Promise<string | undefined> {
  const path = isWithin(approvedDir, absolute) ? join(root, keyOf(approvedDir, absolute)) : absolute;

  return isWithin(root, path) ? (await bytesOf(look.read(keyOf(root, path))))?.toString() : undefined;
}
