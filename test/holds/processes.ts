import { spawnSync } from "node:child_process";

/** A zombie has ended: in a container, nothing may ever collect it. */
export function isAlive(pid: string | number): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;

  return /^\s*[^Z\s]/.test(stdout);
}

/** Whether this machine can run the command, for tests that need more than POSIX. */
export function works(program: string, ...args: string[]): boolean {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}
