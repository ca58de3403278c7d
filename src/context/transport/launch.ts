import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/actor.ts";
import { openPipe } from "../../process/pipes.ts";
import { type ProcessSet, trackDescendants } from "../../process/process-set.ts";
import { processTable } from "../../process/table.ts";
import { startWatchdog } from "./watchdog.ts";

export interface ProviderProgram {
  readonly command: readonly string[];
  readonly cwd: string;
  /** The complete environment. Nothing else is inherited. */
  readonly env: Environment;
}

export interface LaunchedProvider {
  readonly child: ChildProcess;
  readonly stdin: Socket;
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly family: ProcessSet;
  /** Stops the watchdog. Call it once all of the provider's processes have exited. */
  release(): void;
}

/** Starts a provider's program in its own session. It neither keeps this process alive nor outlives it. */
export async function launchProvider({
  command: [program = "", ...args],
  cwd,
  env,
}: ProviderProgram): Promise<LaunchedProvider> {
  const mark = randomUUID();
  const marked = openMarkerFile(mark);
  const log = openPipe();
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
  const family = trackDescendants(
    { mark, lock: [], leader: { pid, birth: processTable.readBirth(pid) } },
    true,
  );

  return { child, stdin, stdout, stderr, family, release: startWatchdog(pid, stdin) };
}

/**
 * Opens a file whose inherited descriptor identifies the provider's processes. An environment variable
 * cannot be used, because the protocol fixes the provider's environment.
 */
function openMarkerFile(mark: string): number | undefined {
  const path = join(tmpdir(), `proviso-${mark}`);

  try {
    const descriptor = openSync(path, "wx");
    rmSync(path);

    return descriptor;
  } catch {
    // Without the marker, parent links still find every process except a daemon whose parent has died.
    return undefined;
  }
}
