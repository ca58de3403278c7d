import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import type { Comparison } from "./measure.ts";
import { dist, letFilesAge, scratch } from "./scratch.ts";

const rounds = 3;
const held = 200;
const query = { goal: "refund of a late parcel", max_frames: held, max_tokens: 1_000_000 };

interface Exchange {
  readonly ms: number;
  readonly bytes: number;
  /** The most memory that the provider has used so far. */
  readonly peak: number;
}

type Trial = Record<"index" | "verify", Exchange>;

interface Reply {
  readonly result?: { frames: { id: string; content_digest: string }[] };
  readonly response?: { verdicts: { status: string }[] };
}

export async function context(): Promise<Comparison[]> {
  const dirs = [1000, 10_000].map((count) => scratch(documents(count)));
  await letFilesAge();

  const [small, large] = [await medianTrial(dirs[0] as string), await medianTrial(dirs[1] as string)];
  const mebibytes = ({ peak }: Exchange) => peak / 2 ** 20;
  const kibibytes = ({ bytes }: Exchange) => bytes / 2 ** 10;
  const time = ({ ms }: Exchange) => ms;

  const growth = (what: string, of: typeof time): Comparison => {
    return { what, ms: of(large.index), baseline: "1,000 files", baselineMs: of(small.index), limit: 12 };
  };
  const saving = (what: string, of: typeof time, limit: number): Comparison => {
    return {
      what,
      ms: of(large.verify),
      baseline: "querying for them cold",
      baselineMs: of(large.index),
      limit,
    };
  };

  return [
    growth("context index, 10,000 files", time),
    growth("  its peak memory, in MiB", mebibytes),
    saving(`context verify, ${held} frames`, time, 0.1),
    saving("  what it moves, in KiB", kibibytes, 0.5),
  ];
}

/** Files of about 2 KB in three sections, with a few words that are common and many that are rare. */
function documents(count: number): Record<string, string> {
  const known = ["the", "a", "of", "order", "customer", "refund", "parcel", "late"];
  let seed = 1;

  function word(): string {
    seed = (seed * 48_271) % 2_147_483_647;
    const rank = Math.floor(20_000 ** (seed / 2_147_483_647)) - 1;

    return known[rank] ?? `w${(rank * 7919).toString(36)}`;
  }

  const words = (length: number) => Array.from({ length }, word).join(" ");
  const section = () => `## ${words(3)}\n\n${words(60)}.\n\n${words(60)}.\n\n`;

  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `docs/part${Math.floor(n / 100)}/page${n}.md`,
      section() + section() + section(),
    ]),
  );
}

async function medianTrial(dir: string): Promise<Trial> {
  const trials: Trial[] = [];
  for (let round = 0; round < rounds; round++) trials.push(await trial(dir));

  const median = (name: keyof Trial) =>
    trials.map((one) => one[name]).sort((a, b) => a.ms - b.ms)[rounds >> 1] as Exchange;

  return { index: median("index"), verify: median("verify") };
}

/** Each request goes to a new process, so that `verify` gains nothing from the query. */
async function trial(dir: string): Promise<Trial> {
  const [index, { result }] = await exchange(dir, { type: "query", query });
  const frames = result?.frames.map(({ id, content_digest }) => ({
    provider_id: "docs",
    frame_id: id,
    content_digest,
  }));

  const [verify, { response }] = await exchange(dir, { type: "verify", request: { frames } });
  const valid = response?.verdicts.filter(({ status }) => status === "valid").length;
  if (valid !== held) throw new Error(`${valid} frames were valid, not ${held}.`);

  return { index, verify };
}

async function exchange(dir: string, envelope: object): Promise<[Exchange, Reply]> {
  const report = scratch({
    "peak.mjs": 'process.on("exit", () => console.log(process.resourceUsage().maxRSS));',
  });
  const preload = ["--import", pathToFileURL(join(report, "peak.mjs")).href];
  const child = spawn(process.execPath, [...preload, join(dist, "cli.js"), "context", "serve", "docs/**"], {
    cwd: dir,
    env: {},
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function ask(text: string): Promise<string> {
    child.stdin.write(`${text}\n`);

    return (await lines.next()).value;
  }

  await ask('{"type":"handshake","protocol_version":"contextgraph/1.0-draft"}');

  const request = JSON.stringify(envelope);
  const started = performance.now();
  const reply = await ask(request);
  const ms = performance.now() - started;

  const peak = Number(await ask('{"type":"shutdown"}')) * 1024;
  await closed;

  return [{ ms, peak, bytes: Buffer.byteLength(request + reply) }, JSON.parse(reply) as Reply];
}
