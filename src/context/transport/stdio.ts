// The stdio transport to a provider, which runs as a child process with one message on each line.

import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { systemErrorCode } from "../../core/error.ts";
import { waitAtMost } from "../../core/wait-at-most.ts";
import { createMasker } from "../../process/mask.ts";
import { terminateAll } from "../../process/process-set.ts";
import {
  type Arrival,
  createClosedChannel,
  type ProviderExit,
  shutdownLine,
  type TransportChannel,
} from "./channel.ts";
import { type LaunchedProvider, launchProvider, type ProviderProgram } from "./launch.ts";
import { createArrivalReader } from "./lines.ts";

export interface StdioAddress extends ProviderProgram {
  readonly kind: "stdio";
  /** Values to mask in the part of the provider's log that is kept. */
  readonly secrets?: readonly string[];
}

const keptLogBytes = 2048;

/** How long to wait for the last output after an exit, or for the exit after standard output closes. */
const lingerMs = 200;

export async function openStdioChannel(address: StdioAddress, wake: () => void): Promise<TransportChannel> {
  try {
    return createChannel(await launchProvider(address), address.secrets ?? [], wake);
  } catch (error) {
    // Report only the code, because Node's own message may quote the value of an environment variable.
    const code = systemErrorCode(error);
    const cause = code === "ENOENT" ? "was not found" : `could not be run (${code})`;

    return createClosedChannel(
      `did not start, since the program ${JSON.stringify(address.command[0])} ${cause}`,
    );
  }
}

function createChannel(
  launched: LaunchedProvider,
  secrets: readonly string[],
  wake: () => void,
): TransportChannel {
  const { child, stdin, stdout, stderr, family, release } = launched;
  const nextLine = createArrivalReader(stdout);
  const getLastLogLine = captureLogTail(stderr, secrets);
  const [outputEnded, logEnded] = [waitForEnd(stdout), waitForEnd(stderr)];
  const exit = new Promise<ProviderExit>((resolve) =>
    child.once("exit", (code, signal) => resolve({ code, signal })),
  );
  let sent = 0;
  let closed: Arrival | undefined;
  let killing: Promise<void> | undefined;

  // Kills the provider's processes. It runs only once, because their ids may be reused afterwards.
  function killProcesses(): Promise<void> {
    killing ??= terminateAll(family).then(release, () => {});

    return killing;
  }

  async function reportClose(): Promise<void> {
    await Promise.race([exit, outputEnded]);
    await waitAtMost(lingerMs, Promise.all([exit, outputEnded, logEnded]));
    closed = {
      kind: "closed",
      reason: describeEnd(child.exitCode, child.signalCode),
      words: getLastLogLine(),
    };
    wake();
  }

  stdout.on("readable", wake);
  void exit.then(killProcesses);
  void reportClose();

  return {
    send(line) {
      // After the handshake any daemons have started. Listing them now means that they are found even after
      // a crash.
      if (++sent === 2 && !killing) family();
      stdin.write(`${line}\n`);
    },
    take: () => nextLine() ?? closed,
    exit,
    async end(graceMs) {
      if (graceMs > 0 && !killing) {
        // List the processes first, because a child in its own session can be traced only while its parent
        // is alive.
        family();
        stdin.end(`${shutdownLine}\n`);
        await waitAtMost(graceMs, exit);
      }

      await killProcesses();
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
    },
  };
}

function waitForEnd(stream: Readable): Promise<void> {
  return finished(stream, { writable: false }).catch(() => {});
}

function describeEnd(code: number | null, signal: string | null): string {
  if (signal) return `was ended by ${signal}`;

  return code === null ? "closed its output" : `exited with code ${code}`;
}

/**
 * Drains standard error, and returns a function that gives the recent line most likely to explain an exit.
 */
function captureLogTail(log: Readable, secrets: readonly string[]): () => string | undefined {
  const masked = createMasker(secrets).stream();
  let tail: Buffer = Buffer.alloc(0);

  log.on("data", (bytes: Buffer) => {
    tail = Buffer.concat([tail, masked.push(bytes).subarray(-keptLogBytes)]).subarray(-keptLogBytes);
  });

  return () => {
    const lines = tail.toString().trim().split("\n");

    return lines.findLast((line) => /error\b.*:/i.test(line)) ?? lines.at(-1);
  };
}
