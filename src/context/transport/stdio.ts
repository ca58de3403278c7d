import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { systemCodeOf } from "../../core/error.ts";
import { within } from "../../core/within.ts";
import { endFamily } from "../../process/family.ts";
import { masker } from "../../process/mask.ts";
import { type Arrival, type Channel, type Exit, refused, shutdownLine } from "./channel.ts";
import { type Launched, launch, type Program } from "./launch.ts";
import { lineReader } from "./lines.ts";

export interface StdioAddress extends Program {
  readonly kind: "stdio";
  /** Masked in what is kept of the provider's log. */
  readonly secrets?: readonly string[];
}

const keptLogBytes = 2048;

/** Time for the last bytes to arrive after an exit, or for the exit to follow the end of stdout. */
const lingerMs = 200;

export async function stdioChannel(address: StdioAddress, wake: () => void): Promise<Channel> {
  try {
    return channelOf(await launch(address), address.secrets ?? [], wake);
  } catch (error) {
    // Node's own message may quote a variable's value.
    const code = systemCodeOf(error);
    const cause = code === "ENOENT" ? "was not found" : `could not be run (${code})`;

    return refused(`did not start, since the program ${JSON.stringify(address.command[0])} ${cause}`);
  }
}

function channelOf(launched: Launched, secrets: readonly string[], wake: () => void): Channel {
  const { child, stdin, stdout, stderr, family, release } = launched;
  const nextLine = lineReader(stdout);
  const lastWords = tailOf(stderr, secrets);
  const [outputEnded, logEnded] = [endOf(stdout), endOf(stderr)];
  const exit = new Promise<Exit>((resolve) =>
    child.once("exit", (code, signal) => resolve({ code, signal })),
  );
  let sent = 0;
  let closed: Arrival | undefined;
  let sweeping: Promise<void> | undefined;

  // Only once: when the family is gone, its numbers may be given to strangers.
  function sweep(): Promise<void> {
    sweeping ??= endFamily(family).then(release, () => {});

    return sweeping;
  }

  async function mourn(): Promise<void> {
    await Promise.race([exit, outputEnded]);
    await within(lingerMs, Promise.all([exit, outputEnded, logEnded]));
    closed = { kind: "closed", reason: describeEnd(child.exitCode, child.signalCode), words: lastWords() };
    wake();
  }

  stdout.on("readable", wake);
  void exit.then(sweep);
  void mourn();

  return {
    send(line) {
      // By the end of the handshake its daemons have started. Seen once, they are found after a crash too.
      if (++sent === 2 && !sweeping) family();
      stdin.write(`${line}\n`);
    },
    take: () => nextLine() ?? closed,
    exit,
    async end(graceMs) {
      if (graceMs > 0 && !sweeping) {
        // A child in a session of its own can be traced only while its parent lives.
        family();
        stdin.end(`${shutdownLine}\n`);
        await within(graceMs, exit);
      }

      await sweep();
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
    },
  };
}

function endOf(stream: Readable): Promise<void> {
  return finished(stream, { writable: false }).catch(() => {});
}

function describeEnd(code: number | null, signal: string | null): string {
  if (signal) return `was ended by ${signal}`;

  return code === null ? "closed its output" : `exited with code ${code}`;
}

/** Drains a log, and gives the line near its end that most likely tells why the provider ended. */
function tailOf(log: Readable, secrets: readonly string[]): () => string | undefined {
  const masked = masker(secrets).stream();
  let tail: Buffer = Buffer.alloc(0);

  log.on("data", (bytes: Buffer) => {
    tail = Buffer.concat([tail, masked.push(bytes).subarray(-keptLogBytes)]).subarray(-keptLogBytes);
  });

  return () => {
    const lines = tail.toString().trim().split("\n");

    return lines.findLast((line) => /error\b.*:/i.test(line)) ?? lines.at(-1);
  };
}
