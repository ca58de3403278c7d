import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import type { Turn } from "../../../src/agents/adapter.ts";
import { ClaudeStream } from "../../../src/agents/adapters/claude-stream.ts";
import { createLineReader as agentLines, createEventReader } from "../../../src/agents/events.ts";
import { Transcript } from "../../../src/agents/transcript.ts";
import { auditFrames, findOverrun } from "../../../src/context/protocol/audit.ts";
import { isNotification, parseReply, parseRequest } from "../../../src/context/protocol/messages.ts";
import { parseArrival } from "../../../src/context/transport/channel.ts";
import { createArrivalReader as providerLines } from "../../../src/context/transport/lines.ts";
import { canonicalJson } from "../../../src/core/digest.ts";
import { altered, jsonPieces } from "../inputs.ts";
import { type Parser, type Target, target } from "../target.ts";

const query = { goal: "a", max_frames: 2, max_tokens: 100, kinds: ["doc"] };
const frame = {
  id: "a",
  kind: "doc",
  title: "a",
  citation_label: "a",
  score: 1,
  token_cost: 1,
  content: "a",
  uri: "a:b",
};
const identity = { provider_id: "a", frame_id: "a" };

const envelopes = [
  { type: "query", id: "1", query },
  { type: "verify", request: { frames: [identity] } },
  { type: "frames", id: "1", result: { frames: [frame, { ...frame, id: "b" }], truncated: false } },
  { type: "verified", response: { verdicts: [{ frame: identity, status: "valid" }] } },
  { type: "error", code: "a", message: "a" },
];

const usage = { input_tokens: 1, output_tokens: 1, cache_read_input_tokens: 1 };
const content = [{ type: "tool_use", name: "Bash", input: { command: "ls" } }];

const events = [
  { type: "assistant", message: { id: "1", model: "m", usage, content } },
  { type: "result", total_cost_usd: 1, modelUsage: { m: { inputTokens: 1, outputTokens: 1 } } },
];

function readAsProvider(text: string): void {
  const arrival = parseArrival(Buffer.from(text));
  if (arrival.kind !== "message") return;

  JSON.stringify(parseRequest(arrival.envelope));
  isNotification(arrival.envelope);

  const reply = parseReply(arrival.envelope);
  const frames = "value" in reply && reply.value.type === "frames" ? (reply.value.result.frames ?? []) : [];

  // What is held goes into the journal.
  if (!findOverrun(frames, query)) canonicalJson(auditFrames("a", frames, query).offers);
}

/** The readers use no more of a turn than this. */
function quietTurn(): Turn {
  const used: Pick<Turn, "say" | "note"> = { say: () => {}, note: new Transcript().note };

  return used as Turn;
}

async function readAsClaude(text: string): Promise<unknown> {
  const claude = new ClaudeStream();
  const reader = createEventReader(quietTurn(), claude.read);

  await reader.push(Buffer.from(text));
  await reader.end();

  return [claude.total, claude.soFar, claude.cost, claude.turnedAway];
}

export const lineParsers: readonly Parser[] = [
  { name: "context lines", pieces: jsonPieces, read: readAsProvider },
  {
    name: "Claude Code lines",
    pieces: [...jsonPieces, `${JSON.stringify(events[0])}\n`],
    read: readAsClaude,
  },
];

const objects = fc.array(fc.dictionary(fc.string(), fc.string({ unit: "binary" })), { maxLength: 4 });
const streams = fc.tuple(objects, fc.constantFrom("\n", "\r\n", "\n \n"), fc.integer({ min: 1, max: 20 }));

export const lineTargets: readonly Target[] = [
  target(
    "context lines: no member makes a reader throw",
    fc.oneof(...envelopes.map(altered)),
    readAsProvider,
  ),
  target("Claude Code lines: no member makes a reader throw", fc.oneof(...events.map(altered)), readAsClaude),

  target("lines: mean the same wherever a pipe cuts them", streams, async ([values, end, size]) => {
    const bytes = Buffer.from(values.map((value) => JSON.stringify(value) + end).join(""));
    const [fromAgent, fromProvider]: [unknown[], unknown[]] = [[], []];
    const agent = agentLines(quietTurn(), (event) => void fromAgent.push(event));
    const pipe = new PassThrough();
    const next = providerLines(pipe);

    for (let at = 0; at < bytes.length; at += size) {
      await agent.push(bytes.subarray(at, at + size));
      pipe.write(bytes.subarray(at, at + size));
      for (let got = next(); got; got = next()) fromProvider.push("envelope" in got ? got.envelope : got);
    }

    assert.equal(JSON.stringify([fromAgent, fromProvider]), JSON.stringify([values, values]));
  }),
];
