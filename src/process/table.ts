// Lists the system's processes, from /proc on Linux and from `ps` elsewhere.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { systemErrorCode } from "../core/error.ts";

/** A running process. Zombies are never listed. */
export interface RunningProcess {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Its session id, or its group id on systems that do not report sessions. */
  readonly session: number;
  readonly birth: string;
  hasMark(mark: string): boolean;
}

export interface ProcessTable {
  list(): RunningProcess[];
  /** The start time of a child that was spawned a moment ago. */
  readBirth(pid: number): string;
  isSameBirth(recorded: string, seen: string): boolean;
}

const procTable: ProcessTable = {
  list: () =>
    readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap((name) => readFromProc(Number(name)) ?? []),
  readBirth: (pid) => formatBirth(readStatFields(pid)),
  isSameBirth: (recorded, seen) => recorded === seen,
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
    return output.split("\n").flatMap((line) => parsePsLine(line) ?? []);
  },
  readBirth: () => String(Date.now()),
  isSameBirth: (recorded, seen) => Math.abs(Number(recorded) - Number(seen)) < 2000,
};

export const processTable = process.platform === "linux" ? procTable : psTable;

let bootAndNamespace: string | undefined;

/** Includes the boot id and the pid namespace, since start times and pids have no meaning outside them. */
function formatBirth(fields: readonly string[]): string {
  bootAndNamespace ??= [
    readUnlessGone(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1")).trim(),
    readUnlessGone(() => readlinkSync("/proc/self/ns/pid")),
  ].join(" ");
  return `${bootAndNamespace} ${fields[19]}`;
}

/** The fields after the program's name, which may itself hold spaces and brackets. */
function readStatFields(pid: number): string[] {
  const stat = readUnlessGone(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function readFromProc(pid: number): RunningProcess | undefined {
  const fields = readStatFields(pid);
  const [state, parent, group, session] = fields;
  // A process whose first thread has ended shows as a zombie while its other threads work on.
  if (!state || state === "X" || (state === "Z" && Number(fields[17]) <= 1)) return undefined;

  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    birth: formatBirth(fields),
    hasMark: (mark) =>
      readUnlessGone(() => readFileSync(`/proc/${pid}/environ`, "latin1")).includes(mark) ||
      readUnlessGone(() => readlinkSync(`/proc/${pid}/fd/3`)).includes(mark),
  };
}

function parsePsLine(line: string): RunningProcess | undefined {
  const [, pid, parent, group, state, started] =
    /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})/.exec(line) ?? [];
  if (!state || state.startsWith("Z")) return undefined;

  return {
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    session: Number(group),
    birth: String(Date.parse(`${started} UTC`)),
    hasMark: (mark) => line.includes(mark),
  };
}

/** Returns "" if the process has exited or belongs to another user. Any other error is thrown. */
function readUnlessGone(read: () => string): string {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(systemErrorCode(error) ?? "")) return "";
    throw error;
  }
}
