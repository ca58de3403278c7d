import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Writable } from "node:stream";

const script = `
read -r released && exit
end() {
  kill -s STOP "$1"
  for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do end "$child"; done
  kill -s KILL -- "-$1"
  kill -s KILL "$1"
}
end "$1"
`;

/**
 * Kills a process, its descendants and their groups if this process ends first, even by SIGKILL. Returns
 * what releases it. It holds the provider's `stdin` open, or that would exit and orphan its children.
 */
export function watchOver(pid: number, stdin: Writable): () => void {
  const watchdog = spawn("/bin/sh", ["-c", script, "proviso-watchdog", String(pid)], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore", stdin],
  });
  const leash = watchdog.stdin as Socket | null;

  watchdog.on("error", () => {}).unref();
  leash?.on("error", () => {}).unref();

  return () => void leash?.end("\n");
}
