// Finds and terminates all the processes that a command started, including those that left its process group.

import { setTimeout as sleep } from "node:timers/promises";
import { systemErrorCode } from "../core/error.ts";
import type { RecordedProcesses } from "./record.ts";
import { type ProcessTable, processTable, type RunningProcess } from "./table.ts";

/** Lists the processes of a set that are alive now. */
export type ProcessSet = () => RunningProcess[];

const termGraceMs = 2000;

/** Tracks the process group of a child of this process. */
export function trackGroup(pid: number): ProcessSet {
  return () => (sendSignal(-pid, 0) ? processTable.list().filter(({ group }) => group === pid) : []);
}

/**
 * Tracks all of a command's processes. Pids are reused, so a process counts only if it carries the mark, is
 * the leader by its start time, or is a child or session member of one that counts. `ownChild` says that the
 * leader is this process's child, whose session needs no such proof.
 */
export function trackDescendants(
  trace: RecordedProcesses,
  ownChild = false,
  table: ProcessTable = processTable,
): ProcessSet {
  const { mark, leader } = trace;
  let births = new Map<number, string>();
  let sessions = new Set(ownChild && leader ? [leader.pid] : []);

  const proven = (one: RunningProcess): boolean =>
    births.get(one.pid) === one.birth ||
    (one.pid === leader?.pid && table.isSameBirth(leader.birth, one.birth)) ||
    one.hasMark(mark);

  return () => {
    const everyone = table.list().filter(({ pid }) => pid !== process.pid);
    const members = new Map(everyone.filter(proven).map((one) => [one.pid, one]));

    for (let size = -1; size !== members.size; ) {
      size = members.size;
      for (const { pid, session } of members.values()) {
        if (session === pid || session === leader?.pid) sessions.add(session);
      }
      for (const one of everyone) {
        if (sessions.has(one.session) || members.has(one.parent)) members.set(one.pid, one);
      }
    }

    // Forget empty sessions, since their ids can be reused by unrelated processes.
    const living = [...members.values()];
    sessions = new Set(living.map(({ session }) => session).filter((session) => sessions.has(session)));
    births = new Map(living.map(({ pid, birth }) => [pid, birth]));
    return living;
  };
}

/** Lists twice before reporting none, since a process can fork and exit while the table is being read. */
export function listAlive(family: ProcessSet): RunningProcess[] {
  const members = family();
  return members.length > 0 ? members : family();
}

/** Sends SIGTERM, then SIGKILL after 2 s. Resolves when no process is left. */
export async function terminateAll(family: ProcessSet): Promise<void> {
  let members = listAlive(family);
  const deadline = performance.now() + termGraceMs;

  // Only those alive now get TERM, so that what a handler starts in order to clean up can finish.
  signalAll(members, "SIGTERM");
  signalAll(members, "SIGCONT");

  for (let pause = 2; members.length > 0; pause = Math.min(pause * 2, 50)) {
    await sleep(pause);
    members = listAlive(family);
    if (performance.now() >= deadline) signalAll(members, "SIGKILL");
  }
}

/** Signals a whole group where its leader is a member, so that no process escapes by forking. */
function signalAll(members: readonly RunningProcess[], signal: NodeJS.Signals): void {
  const groups = new Set(members.filter(({ pid, group }) => pid === group).map(({ group }) => group));

  for (const group of groups) sendSignal(-group, signal);
  for (const { pid, group } of members) {
    if (!groups.has(group)) sendSignal(pid, signal);
  }
}

/** Sends a signal, and tells whether the target exists. */
function sendSignal(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    return systemErrorCode(error) !== "ESRCH";
  }
}
