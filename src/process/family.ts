import { setTimeout as sleep } from "node:timers/promises";
import { systemCodeOf } from "../core/error.ts";
import type { Trace } from "./record.ts";
import { type Living, type ProcessTable, processTable } from "./table.ts";

/** Each call lists the members that live now. */
export type Family = () => Living[];

const termGraceMs = 2000;

/** Those still in the group of a child of this process. */
export function groupOf(pid: number): Family {
  return () => (send(-pid, 0) ? processTable.list().filter(({ group }) => group === pid) : []);
}

/**
 * All that a command started. A pid alone proves nothing: it takes the mark, the leader's birth, or
 * kinship with a proven member. `ownChild` vouches for the leader's session without that.
 */
export function familyOf(trace: Trace, ownChild = false, table: ProcessTable = processTable): Family {
  const { mark, leader } = trace;
  let births = new Map<number, string>();
  let sessions = new Set(ownChild && leader ? [leader.pid] : []);

  const proven = (one: Living): boolean =>
    births.get(one.pid) === one.birth ||
    (one.pid === leader?.pid && table.sameBirth(leader.birth, one.birth)) ||
    one.bears(mark);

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

    // The number of a session that has emptied may be given to a stranger.
    const living = [...members.values()];
    sessions = new Set(living.map(({ session }) => session).filter((session) => sessions.has(session)));
    births = new Map(living.map(({ pid, birth }) => [pid, birth]));
    return living;
  };
}

/** A list is no snapshot: a process can fork and end while it is read. So look twice before saying none. */
export function membersOf(family: Family): Living[] {
  const members = family();
  return members.length > 0 ? members : family();
}

/** TERM, then KILL after 2 s. Resolves when none is left. */
export async function endFamily(family: Family): Promise<void> {
  let members = membersOf(family);
  const deadline = performance.now() + termGraceMs;

  // Only those alive now get TERM, so that what a handler starts in order to clean up can finish.
  signalAll(members, "SIGTERM");
  signalAll(members, "SIGCONT");

  for (let pause = 2; members.length > 0; pause = Math.min(pause * 2, 50)) {
    await sleep(pause);
    members = membersOf(family);
    if (performance.now() >= deadline) signalAll(members, "SIGKILL");
  }
}

/** A whole group at once where its leader is a member, which nothing can outrun by forking. */
function signalAll(members: readonly Living[], signal: NodeJS.Signals): void {
  const groups = new Set(members.filter(({ pid, group }) => pid === group).map(({ group }) => group));

  for (const group of groups) send(-group, signal);
  for (const { pid, group } of members) {
    if (!groups.has(group)) send(pid, signal);
  }
}

/** Whether the target exists. */
function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    return systemCodeOf(error) !== "ESRCH";
  }
}
