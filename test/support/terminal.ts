import { spawn, spawnSync } from "node:child_process";
import { command, until } from "./project.ts";

const relay = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
const python = spawnSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" });

export const hasTerminal = python.status === 0;
export const [enter, down] = ["\r", "\x1b[B"];

/** Runs the command on a real pseudo-terminal, which has no size, as under `docker run -t`. */
export function onTerminal(project, { onTestFinished }, args: string[], env = {}) {
  const child = spawn(python.stdout.trim(), ["-c", relay, ...command, ...args], {
    cwd: project.dir,
    env: { ...project.env, TERM: "xterm", ...env },
  });
  let screen = "";
  let read = 0;

  onTestFinished(() => void child.kill());
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });

  return {
    code: new Promise((resolve) => child.on("close", resolve)),
    screen: () => screen,
    type: (keys: string) => child.stdin.write(keys),
    async sees(text: string) {
      await until(() => screen.includes(text, read));
      read = screen.length;
    },
  };
}
