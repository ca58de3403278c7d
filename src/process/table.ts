// Lists the system's processes, from /proc on Linux and from `ps` elsewhere.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { systemCodeOf } from "../core/error.ts";

/** A running process. Zombies are never listed. */
export interface Living {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Its session id, or its group id on systems that do not report sessions. */
  readonly session: number;
  readonly birth: string;
  bears(mark: string): boolean;
}

export interface ProcessTable {
  list(): Living[];
  /** The start time of a child that was spawned a moment ago. */
  birthOf(pid: number): string;
  sameBirth(recorded: string, seen: string): boolean;
}

const procTable: ProcessTable = {
  list: () =>
    readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap((name) => livingFromProc(Number(name)) ?? []),
  birthOf: (pid) => birthFrom(statFields(pid)),
  sameBirth: (recorded, seen) => recorded === seen,
};

/**
 * Running `ps` for each command would be slow, so the clock gives a start time. `ps` reports it in whole
 * seconds.
 */
export const psTable: ProcessTable = {
  list() {
    const withEnvironment = process.platform === "darwin" ? "-axwwE" : "axwwe";
    const output = execFileSync(
      "/bin/ps",
      [withEnvironment, "-o", "pid=,ppid=,pgid=,stat=,lstart=,command="],
      {
        encoding: "latin1",
        env: { LC_ALL: "C", TZ: "UTC" },
        maxBuffer: Number.POSITIVE_INFINITY,
      },
    );
    return output.split("\n").flatMap((line) => livingFromPs(line) ?? []);
  },
  birthOf: () => String(Date.now()),
  sameBirth: (recorded, seen) => Math.abs(Number(recorded) - Number(seen)) < 2000,
};

export const processTable = process.platform === "linux" ? procTable : psTable;

let world: string | undefined;

/** Includes the boot id and the pid namespace, since start times and pids have no meaning outside them. */
function birthFrom(fields: readonly string[]): string {
  world ??= [
    unlessGone(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1")).trim(),
    unlessGone(() => readlinkSync("/proc/self/ns/pid")),
  ].join(" ");
  return `${world} ${fields[19]}`;
}

/** The fields after the program's name, which may itself hold spaces and brackets. */
function statFields(pid: number): string[] {
  const stat = unlessGone(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function livingFromProc(pid: number): Living | undefined {
  const fields = statFields(pid);
  const [state, parent, group, session] = fields;
  // A process whose first thread has ended shows as a zombie while its other threads work on.
  if (!state || state === "X" || (state === "Z" && Number(fields[17]) <= 1)) return undefined;

  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    birth: birthFrom(fields),
    bears: (mark) =>
      unlessGone(() => readFileSync(`/proc/${pid}/environ`, "latin1")).includes(mark) ||
      unlessGone(() => readlinkSync(`/proc/${pid}/fd/3`)).includes(mark),
  };
}

function livingFromPs(line: string): Living | undefined {
  const [, pid, parent, group, state, started] =
    /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})/.exec(line) ?? [];
  if (!state || state.startsWith("Z")) return undefined;

  return {
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    session: Number(group),
    birth: String(Date.parse(`${started} UTC`)),
    bears: (mark) => line.includes(mark),
  };
}

/** Returns "" if the process has exited or belongs to another user. Any other error is thrown. */
function unlessGone(read: () => string): string {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(systemCodeOf(error) ?? "")) return "";
    throw error;
  }
}
