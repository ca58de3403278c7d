import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/actor.ts";
import { type Family, familyOf } from "../../process/family.ts";
import { realPipe } from "../../process/pipes.ts";
import { processTable } from "../../process/table.ts";
import { watchOver } from "./watchdog.ts";

export interface Program {
  readonly command: readonly string[];
  readonly cwd: string;
  /** The whole environment. */
  readonly env: Environment;
}

export interface Launched {
  readonly child: ChildProcess;
  readonly stdin: Socket;
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly family: Family;
  /** To be called once the family is gone. */
  release(): void;
}

/** Starts a program in a session of its own. Nothing of it keeps this process alive, or outlives it. */
export async function launch({ command: [program = "", ...args], cwd, env }: Program): Promise<Launched> {
  const mark = randomUUID();
  const marked = markedFile(mark);
  const log = realPipe();
  let child: ChildProcess;

  try {
    const stdio = ["pipe", "pipe", log?.writer ?? "pipe", marked ?? "ignore"] as const;
    child = spawn(program, args, { cwd, env, detached: true, stdio: [...stdio] });
  } finally {
    if (marked !== undefined) closeSync(marked);
    if (log) closeSync(log.writer);
    log?.reader.unref().resume();
  }

  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];

  const pipes = [child.stdin, child.stdout, log?.reader ?? child.stderr] as [Socket, Socket, Socket];
  for (const pipe of pipes) pipe.on("error", () => {}).unref();
  child.unref();

  const [stdin, stdout, stderr] = pipes;
  const family = familyOf({ mark, lock: [], leader: { pid, birth: processTable.birthOf(pid) } }, true);

  return { child, stdin, stdout, stderr, family, release: watchOver(pid, stdin) };
}

/** A provider's environment is fixed by the protocol, so its mark is an inherited descriptor alone. */
function markedFile(mark: string): number | undefined {
  const path = join(tmpdir(), `proviso-${mark}`);

  try {
    const descriptor = openSync(path, "wx");
    rmSync(path);

    return descriptor;
  } catch {
    // Kinship still finds all but a daemon whose parent has died.
    return undefined;
  }
}
