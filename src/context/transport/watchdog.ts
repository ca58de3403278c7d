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
 * Starts a shell that kills a process, its descendants and their groups if this process dies first, even by
 * SIGKILL. Returns a function that stops the shell. The shell holds the provider's `stdin` open, because
 * otherwise the provider would exit first and orphan its children.
 */
export function startWatchdog(pid: number, stdin: Writable): () => void {
  const watchdog = spawn("/bin/sh", ["-c", script, "proviso-watchdog", String(pid)], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore", stdin],
  });
  const control = watchdog.stdin as Socket | null;

  watchdog.on("error", () => {}).unref();
  control?.on("error", () => {}).unref();

  return () => void control?.end("\n");
}
