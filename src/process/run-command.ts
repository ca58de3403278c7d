// Runs a step's command and makes sure that none of its processes outlives it unnoticed. The process module
// starts and signals children, masks their output, and writes only its own process records.

import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { classifyExit, type ProcessExit } from "./exit.ts";
import { relayOutput } from "./output.ts";
import { terminateAll, trackDescendants, trackGroup } from "./process-set.ts";
import { removeRecord } from "./record.ts";
import { type LaunchOptions, type StartedCommand, startCommand } from "./start.ts";

export type { ProcessRecord } from "./record.ts";

export interface CommandOptions extends LaunchOptions {
  readonly signal: AbortSignal;
  /**
   * Return a promise to pause that stream until it settles. An error terminates the command and is rethrown.
   */
  onOutput(stream: "stdout" | "stderr", bytes: Uint8Array): void | Promise<void>;
  /** Receives what `trace` asks for. */
  onTrace?(bytes: Uint8Array): void;
}

export type CommandResult =
  | ProcessExit
  | { readonly kind: "no_start"; readonly reason: string; readonly cause?: "program" }
  | { readonly kind: "aborted" };

/** Time for a daemon to leave the group, or for a filter such as `tee` to write its last lines. */
const lingerMs = 100;

/**
 * Runs a command in its own process group, and resolves once the group is empty. A daemon that left
 * the group is spared only if the command exited by itself.
 */
export async function runCommand(options: CommandOptions): Promise<CommandResult> {
  if (options.signal.aborted) return { kind: "no_start", reason: "it was stopped before it could start" };

  const started = startCommand(options);
  if (started instanceof Promise) return { kind: "no_start", reason: await started, cause: "program" };
  return supervise(started, options);
}

async function supervise(started: StartedCommand, options: CommandOptions): Promise<CommandResult> {
  const { child, output, mark, leader } = started;
  const failures: unknown[] = [];
  const everyone = trackDescendants({ mark, leader, lock: [] }, true);
  let stopped = false;
  let stop = (): void => {};

  const relays = (["stdout", "stderr", "trace"] as const).flatMap((name) => {
    const pipe = output[name];
    return pipe
      ? relayOutput(
          pipe,
          (bytes) => (name === "trace" ? options.onTrace?.(bytes) : options.onOutput(name, bytes)),
          fail,
        )
      : [];
  });

  function fail(error: unknown): void {
    failures.push(error);
    stop();
  }

  const interruption = new Promise<CommandResult>((resolve) => {
    stop = () => {
      stopped = true;
      for (const one of relays) one.stopWaiting();
      resolve({ kind: "aborted" });
    };
  });
  options.signal.addEventListener("abort", stop);

  try {
    const result = await Promise.race([waitForExit(child), interruption]);
    if (result.kind === "exited") await Promise.race([terminateGroup(leader.pid), interruption]);

    const spared = result.kind === "exited" && !stopped;
    if (!spared) await terminateAll(everyone);
    await Promise.all(relays.map((one) => one.finish()));
    // The leader's pid may have been reused by now, so only the mark identifies the processes.
    if (spared && stopped) await terminateAll(trackDescendants({ mark, lock: [] }));

    removeRecord(options.record);
    if (failures.length > 0) throw failures[0];
    return stopped ? { kind: "aborted" } : result;
  } finally {
    options.signal.removeEventListener("abort", stop);
    child.stdin?.destroy();
    started.backupReader?.release();
  }
}

function waitForExit(child: ChildProcess): Promise<CommandResult> {
  return new Promise((resolve) => {
    child.once("exit", (code, signal) => resolve(classifyExit(code, signal)));
  });
}

async function terminateGroup(pid: number): Promise<void> {
  const group = trackGroup(pid);

  for (let waited = 0; waited < lingerMs && group().length > 0; waited += 10) await sleep(10);
  await terminateAll(group);
}
