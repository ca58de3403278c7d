// Decides which part of a tool call a guard applies to.

import { formatCommand, type ShellCommand } from "../gates/guard/commands.ts";
import { findEarlierEdit } from "../gates/guard/edits.ts";
import { compileCallMatcher, compileCommandPattern, compileToolMatcher } from "../gates/guard/match.ts";
import { createLineSearch, type LineMatch } from "../gates/guard/search.ts";
import type { CommonToolName } from "../gates/guard/tools.ts";
import type { GuardDocument } from "../workflow/schema.ts";
import type { HookToolCall } from "./input.ts";
import type { HookRefusal } from "./refusal.ts";
import { type ExpandedCommands, listWrittenFiles, writesLastingFile } from "./shell-files.ts";

export interface GuardMatch extends LineMatch {
  /** The commands that write a file which the guard is about. */
  readonly writers: readonly ShellCommand[];
}

const writingTools: readonly CommonToolName[] = ["Edit", "Write"];

/** Reads the call once, for any number of guards. `root` is the project's folder. */
export function createGuardMatcher(
  call: HookToolCall,
  expanded: ExpandedCommands,
  root: string,
): (guard: GuardDocument) => Promise<GuardMatch> {
  const search = createLineSearch([...expanded.keys()]);
  let written: { command: ShellCommand; files: string[] }[] | undefined;

  async function matchCall({ match }: GuardDocument): Promise<LineMatch> {
    if (expanded.size > 0) return search(await compileCommandPattern(match));

    return { commands: [], isInRest: call.texts.some(await compileCallMatcher(match)) };
  }

  async function listWriters({ match }: GuardDocument): Promise<ShellCommand[]> {
    written ??= Array.from(expanded, ([command, copy]) => ({ command, files: listWrittenFiles(copy, root) }));
    if (written.every(({ files }) => files.length === 0)) return [];

    const matches = await compileCallMatcher(match);

    return written.flatMap(({ command, files }) => (files.some(matches) ? command : []));
  }

  return async (guard) => {
    const isTool = await compileToolMatcher(guard.tool);

    return {
      ...(call.names.some(isTool) ? await matchCall(guard) : { commands: [], isInRest: false }),
      writers: writingTools.some(isTool) ? await listWriters(guard) : [],
    };
  };
}

/** Refuses a line that may change files before it reaches one of the `guarded` commands. */
export function refuseEarlierEdit(
  expanded: ExpandedCommands,
  guarded: readonly ShellCommand[],
  writers: readonly ShellCommand[],
  root: string,
): HookRefusal | undefined {
  const allowed = new Set(writers);
  const edit = findEarlierEdit(
    [...expanded.keys()],
    new Set([...guarded, ...writers]),
    (command) => !allowed.has(command) && writesLastingFile(expanded.get(command) ?? command, root),
  );
  if (!edit) return undefined;

  const name = formatCommand({
    ...edit,
    args: edit.args.slice(0, 1).filter((arg) => /^\w[\w./-]{0,40}$/.test(arg)),
  });

  return {
    reason:
      `\`${name || ">"}\` may change files before the guarded command runs, so the line cannot be judged beforehand. ` +
      "Run the rest first, then the guarded command separately.",
    next: [],
  };
}
