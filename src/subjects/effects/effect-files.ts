// Turns the paths that a gate's effects name into subjects. It reads files only through a snapshot.

import { dirname, join } from "node:path";
import type { Subject, SubjectSet } from "../../gates/subject-set.ts";
import type { RunState } from "../../journal/state.ts";
import { parseBind } from "../../workflow/document.ts";
import type { Bind, GateStep, Step } from "../../workflow/plan.ts";
import { MissingValueError, type TemplateScope } from "../../workflow/template.ts";
import { expandBinds, renderBinds } from "../entries.ts";
import type { FileSnapshot } from "../files.ts";
import { compileExclusion } from "../glob/exclusion.ts";
import { parseGlob } from "../glob/glob.ts";
import { keyToPath } from "../keys.ts";
import type { PathRead } from "./read-paths.ts";
import { renderProbe, renderScript, type StepScript } from "./step-commands.ts";
import { type ScriptTrace, traceScripts } from "./trace-scripts.ts";

/** A step, with the values of one of its items. */
export interface StepInvocation {
  readonly step: Step;
  readonly scope: TemplateScope;
}

export interface EffectFileContext {
  readonly gate: GateStep;
  readonly state: RunState;
  readonly snapshot: FileSnapshot;
  readonly root: string;
  /** What the gate binds by its own entries. */
  readonly declared: SubjectSet;
}

const dependencyFolders = "**/{node_modules,.venv,.terraform}";

/**
 * `listed` plus the files that the effects' commands read, minus those that the effects or the gate's own
 * checks write.
 */
export async function bindEffectFiles(
  context: EffectFileContext,
  checks: readonly StepInvocation[],
  invocations: readonly StepInvocation[],
  listed: ReadonlyMap<string, Subject>,
): Promise<ReadonlyMap<string, Subject>> {
  const { root } = context;
  const render = ({ step, scope }: StepInvocation): StepScript => renderScript(step, scope);
  const traces = await traceScripts(context, {
    checks: checks.map(render),
    effects: invocations.map(render),
    probes: invocations.flatMap(({ step, scope }) =>
      step.probe === undefined ? [] : renderProbe(step, scope),
    ),
  });

  const isListedAsChanged = compilePathMatcher(root, invocations.flatMap(renderChanges));
  const reads = traces.flatMap(({ paths }) => [...paths.reads]);
  const narrowed = new Set(reads.filter((read) => read.isFromCopy && isDeclared(read, context)));
  const isNarrowed = compilePathMatcher(
    root,
    Array.from(narrowed, ({ path }) => path),
  );
  // Each item gets a copy of its own, so the files of all items would be copied once for each.
  const hasItems = invocations.some(({ step }) => step.each);
  const found = new Map<string, Subject>();

  function add(subjects: ReadonlyMap<string, Subject>, { paths }: ScriptTrace, read?: PathRead): void {
    const isChanged = compilePathMatcher(root, paths.changed);

    for (const [key, subject] of subjects) {
      const path = keyToPath(key.replace(/^(mode|link):/, ""));
      if (path === undefined) {
        found.set(key, subject);
        continue;
      }

      if (paths.isWritten(path) || (read?.kind !== "run" && isListedAsChanged(path))) continue;
      const isOutside = read !== undefined && path.startsWith("../");
      if (isOutside && read.kind !== "run") continue;
      if (key.startsWith("mode:") && paths.isChmodded(path)) continue;

      const known = found.get(key);
      found.set(key, {
        ...subject,
        mayChange: known?.mayChange || read?.followsBuild || isChanged(path) || undefined,
        staysOutOfCopy:
          (!read?.isFromCopy &&
            (!known || known.staysOutOfCopy) &&
            (hasItems || isOutside || isNarrowed(path))) ||
          undefined,
      });
    }
  }

  for (const trace of traces) {
    const { origin, paths, isBuiltByCheck } = trace;
    if (origin === "command") add(listed, trace);

    for (const read of paths.reads) {
      // Files that a script builds before it ships them are its output, not its input.
      if (narrowed.has(read) || (origin === "script" && read.followsBuild)) continue;

      // A check that builds may write other bytes each time, and could then never pass. Such files are ignored by git.
      const expand = isBuiltByCheck && read.kind !== "run" ? expandUnignored : expandRead;
      add(await expand(read, context), trace, read);
    }
  }

  return found;
}

function renderChanges({ step, scope }: StepInvocation): string[] {
  return step.changes.flatMap((entry) => {
    try {
      return renderBinds([parseBind(entry)], scope).flatMap(({ kind, text }) =>
        kind === "exclude" ? [] : text,
      );
    } catch (error) {
      if (error instanceof MissingValueError) return [];
      throw error;
    }
  });
}

/**
 * Whether the gate's own entries cover the path. If they pick only some files of a folder, the others stay
 * out of the approved copy.
 */
function isDeclared({ path }: PathRead, { root, declared }: EffectFileContext): boolean {
  if (path === "." || declared.found.has(path)) return true;

  const matches = compilePathMatcher(root, [path]);
  for (const key of declared.found.keys()) if (matches(keyToPath(key) ?? "..")) return true;

  return false;
}

async function expandUnignored(
  { path }: PathRead,
  { state, snapshot }: EffectFileContext,
): Promise<ReadonlyMap<string, Subject>> {
  return (await expandBinds([{ kind: "git", text: path }], state, snapshot)).found;
}

async function expandRead(read: PathRead, context: EffectFileContext): Promise<ReadonlyMap<string, Subject>> {
  const { state, snapshot } = context;
  const { kind, path } = read;
  const isGlob = /[*?[{]/.test(path);
  if (!isGlob && !snapshot.has?.(path)) return new Map();
  if (kind === "run" && /(^|\/)node_modules\//.test(path)) return new Map();

  if (kind === "stage") {
    const found = await expandUnignored(read, context);
    if (found.size > 0) return found;
  }

  // To a shell, `dist/*` includes folders, and so all that is in them.
  const binds: Bind[] = [path, ...(isGlob ? [`${path}/**`] : [])].map((text) => ({ kind: "path", text }));
  if (read.isBroad) binds.push({ kind: "exclude", text: dependencyFolders });

  return (await expandBinds(binds, state, snapshot)).found;
}

/** Whether a path is, or lies in, one of some paths and globs. */
export function compilePathMatcher(root: string, entries: readonly string[]): (path: string) => boolean {
  const literals = new Set(entries.map((entry) => join(root, entry).replace(/\/$/, "")));
  const globs = entries.filter((entry) => /[*?[{\\]/.test(entry)).map((entry) => parseGlob(root, entry));
  const { hasFile } = compileExclusion(globs.flatMap((patterns) => ("reason" in patterns ? [] : patterns)));

  const isBelowLiteral = (path: string): boolean =>
    literals.has(path) || (path !== dirname(path) && isBelowLiteral(dirname(path)));

  return (path) => entries.length > 0 && (isBelowLiteral(join(root, path)) || hasFile(join(root, path)));
}
