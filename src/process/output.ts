// Relays a command's output to a receiver, with back-pressure.

import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";

export interface OutputRelay {
  /** Stops waiting for the receiver, so that a slow one cannot delay a cancellation. */
  stopWaiting(): void;
  /** Call it once the command's processes have exited. Delivers the remaining output and closes the pipe. */
  finish(): Promise<void>;
}

/** More than a pipe holds, so anything past it was written by a daemon after the command ended. */
const leftoverLimit = 8 * 1024 * 1024;

/** Passes a pipe's bytes on in order, one piece at a time. After a failure the rest is dropped. */
export function relayOutput(
  pipe: Readable,
  deliver: (bytes: Uint8Array) => void | Promise<void>,
  fail: (error: unknown) => void,
): OutputRelay {
  let pumping: Promise<void> | undefined;
  let wake: (() => void) | undefined;
  let hurried = false;
  let failed = false;
  let finishing = false;

  function stop(error: unknown): void {
    failed = true;
    fail(error);
  }

  async function pass(bytes: Uint8Array): Promise<void> {
    try {
      const pending = failed ? undefined : deliver(bytes)?.then(undefined, stop);
      if (!pending || hurried) return;

      await new Promise<void>((resolve) => {
        wake = resolve;
        pending.then(resolve);
      });
    } catch (error) {
      stop(error);
    }
  }

  async function pump(): Promise<void> {
    // Yield first, so that `pumping` is set before it is cleared.
    await undefined;
    for (let bytes = finishing ? null : pipe.read(); bytes; bytes = finishing ? null : pipe.read()) {
      await pass(bytes);
    }
    pumping = undefined;
  }

  pipe.on("error", stop);
  pipe.on("readable", () => {
    pumping ??= pump();
  });

  return {
    stopWaiting() {
      hurried = true;
      wake?.();
    },
    async finish() {
      finishing = true;
      const rest = await readRemaining(pipe);
      await pumping;
      for (const bytes of rest) await pass(bytes);
    },
  };
}

/** Reads until the pipe ends or a whole turn of the event loop brings nothing. */
async function readRemaining(pipe: Readable): Promise<Uint8Array[]> {
  const pieces: Uint8Array[] = [];

  for (let size = 0, quietTurns = 0; !pipe.destroyed && size < leftoverLimit && quietTurns < 3; ) {
    const bytes: Buffer | null = pipe.read();
    if (bytes) pieces.push(bytes);
    size += bytes?.length ?? 0;
    quietTurns = bytes ? 0 : quietTurns + 1;
    await nextTurn();
  }

  if (!pipe.destroyed && !pipe.readableEnded) discardRest(pipe);
  pipe.destroy();
  return pieces;
}

/**
 * A daemon still holds the pipe, and would die of SIGPIPE with no reader. `cat` reads it until the daemon
 * exits.
 */
function discardRest(pipe: Readable): void {
  spawn("cat", { cwd: "/", env: {}, detached: true, stdio: [pipe, "ignore", "ignore"] })
    .on("error", () => {})
    .unref();
}
