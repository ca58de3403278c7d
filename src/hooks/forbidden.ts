// What an agent may never do, whatever the workflow says: act as a person, or change proviso's records and hooks.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isWithin } from "../core/paths.ts";
import type { LoadedRun } from "../engine/journal-writer.ts";
import type { ShellCommand } from "../gates/guard/commands.ts";
import { findImpersonation } from "../gates/guard/impersonation.ts";
import { findIndirectTampering, listPossibleWrites, type PossibleWrite } from "../gates/guard/writes.ts";
import type { Workspace } from "../project/workspace.ts";
import { survivesGitClean } from "../store/git-clean.ts";
import { findNotePaths } from "../store/notes.ts";
import { compileWildcard } from "../subjects/glob/wildcard.ts";
import { findProtectedPath } from "./protected-paths.ts";
import type { HookRefusal } from "./refusal.ts";

/** `paths` are the files that the call writes without a shell. */
export function denyForbidden(
  ws: Workspace,
  runs: readonly LoadedRun[],
  commands: readonly ShellCommand[],
  paths: readonly string[],
): HookRefusal | undefined {
  const violation = checkImpersonation(commands, runs) ?? checkTampering(ws, commands, paths);
  if (!violation) return undefined;

  return {
    reason: `This call is denied: ${violation}. Ask a person to do it in their own terminal.`,
    next: [],
  };
}

function checkImpersonation(
  commands: readonly ShellCommand[],
  runs: readonly LoadedRun[],
): string | undefined {
  const gates = runs.flatMap(({ state }) => state.plan.gates);
  const open = new Set(gates.filter(({ gate }) => gate.actors.includes("agent")).map(({ id }) => id));

  return commands.map((command) => findImpersonation(command, open)).find(Boolean);
}

function checkTampering(
  ws: Workspace,
  commands: readonly ShellCommand[],
  paths: readonly string[],
): string | undefined {
  const writes = [
    ...paths.map((path) => ({ path, deep: false })),
    ...commands.flatMap((command) => listWrites(ws, command)),
  ];
  const reached = findProtectedPath(ws, writes);
  if (reached) return `it may change ${reached}, which proviso relies on`;

  const isNested =
    !existsSync(ws.home) || survivesGitClean(ws.home) || findNotePaths(ws.dir)?.folder === dirname(ws.home);

  return commands.map((command) => findIndirectTampering(command, { isNested })).find(Boolean);
}

/** Adds the database if a search by name, as in `find . -name '*.db' -delete`, would reach it. */
function listWrites({ home }: Workspace, command: ShellCommand): PossibleWrite[] {
  const writes = listPossibleWrites(command);
  const names = writes.flatMap(({ path, names }) => (names && isWithin(resolve(path), home) ? names : []));
  const found = ["proviso.db", "proviso.db-wal"].find((file) =>
    names.some((name) => name !== "*" && compileWildcard(name)(file)),
  );
  const isSkipped =
    found && (command.pipeHead ?? command).args.some((arg) => /\.proviso|\/\.\*|^-maxdepth/.test(arg));

  return found && !isSkipped ? [...writes, { path: join(home, found), deep: false }] : writes;
}
