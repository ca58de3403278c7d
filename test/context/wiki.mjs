// A provider whose pages are the members of NAME.json. It notes each request in NAME.log, and is
// steered by files: NAME.down makes it exit, and NAME.slow makes it sit on queries.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [name, ...scopes] = process.argv.slice(2);
const pages = () => JSON.parse(readFileSync(`${name}.json`, "utf8"));
const digestOf = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

const frameOf = ([id, content]) => ({
  id,
  content,
  kind: "doc",
  score: 0.5,
  title: id,
  citation_label: `${name} page ${id}`,
  content_digest: digestOf(content),
  token_cost: Math.ceil(Buffer.byteLength(content) / 4),
});

function statusOf({ frame_id, content_digest }) {
  const content = pages()[frame_id];
  if (content === undefined) return "gone";

  return digestOf(content) === content_digest ? "valid" : "stale";
}

const replies = {
  handshake: ({ protocol_version }) => ({
    type: "handshake_ack",
    protocol_version,
    provider: {
      name,
      version: "1.0",
      data_flow: { reads: true, writes: false, egress: scopes.length > 0, egress_scopes: scopes },
    },
    capabilities: { query: { kinds: ["doc"] }, verify: true },
  }),
  query: ({ query }) => ({
    type: "frames",
    result: { frames: Object.entries(pages()).slice(0, query.max_frames).map(frameOf), truncated: false },
  }),
  verify: ({ request }) => ({
    type: "verified",
    response: { verdicts: request.frames.map((frame) => ({ frame, status: statusOf(frame) })) },
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const envelope = JSON.parse(line);
  if (existsSync(`${name}.down`) || envelope.type === "shutdown") process.exit();

  appendFileSync(`${name}.log`, `${envelope.type}\n`);
  if (envelope.type !== "query" || !existsSync(`${name}.slow`))
    console.log(JSON.stringify(replies[envelope.type](envelope)));
}
