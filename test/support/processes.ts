import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** A zombie has ended: in a container, nothing may ever collect it. */
export function isAlive(pid: string | number): boolean {
  if (process.platform === "linux") return /\) [^ZX] [^)]*$/.test(statOf(pid));

  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;

  return /^\s*[^Z\s]/.test(stdout);
}

/** Cheaper than `ps`, for tests that ask many times a second. */
function statOf(pid: string | number): string {
  try {
    return readFileSync(`/proc/${Number(pid)}/stat`, "utf8");
  } catch {
    return "";
  }
}

/** Whether this machine can run the command, for tests that need more than POSIX. */
export function works(program: string, ...args: string[]): boolean {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}
