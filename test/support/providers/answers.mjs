// What the test provider says. Each `has("...")` is a mode; `error:CODE` answers all but the handshake so.
import { createHash } from "node:crypto";

const defaultDocs = { refunds: "Refunds take five days.", shipping: "Shipping is free over 50." };

const digestOf = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;
const costOf = (text) => Math.ceil(Buffer.byteLength(text) / 4);

export function answer(request, { modes = [], docs = defaultDocs, name = "test-provider", scopes } = {}) {
  const has = (mode) => modes.includes(mode);
  const id = has("correlation") && request?.id ? "another" : request?.id;
  const error = (code) => ({
    type: "error",
    id,
    code,
    message: `it went wrong ${process.env.SECRET ?? ""}`.trim(),
  });
  const code = modes.find((mode) => mode.startsWith("error:"))?.slice("error:".length);

  if (request?.type === "handshake") return acknowledge(has, name, scopes);
  if (code) return error(code);
  if (request?.type === "verify") return verified(has, docs, request.request.frames);
  if (request?.type !== "query") return error("bad_request");

  const { embedding } = request.query;
  if (embedding && embedding.length !== 3 && !has("embedding-fingerprint")) return error("bad_request");

  const served = has("environment")
    ? { env: JSON.stringify([process.cwd(), Object.keys(process.env).sort()]) }
    : docs;

  return { type: "frames", id, result: resultOf(has, served, request.query) };
}

function acknowledge(has, name, scopes) {
  return {
    type: "handshake_ack",
    protocol_version: has("handshake") ? "contextgraph/2.0" : "contextgraph/1.3",
    provider: {
      name,
      version: "1.0.0",
      data_flow: {
        reads: true,
        writes: false,
        egress: has("egress") || scopes !== undefined,
        egress_scopes: has("consent-scope") ? ["third-party-model"] : scopes,
      },
    },
    capabilities: {
      query: { kinds: ["doc", "fact"] },
      correlation: !has("no-correlation"),
      verify: !has("no-verify"),
      graph: true,
      embeddings_fingerprint: "test/3",
    },
  };
}

function frameOf(has, [id, content], index) {
  const wrongFile = { type: "file", uri: import.meta.url, digest: digestOf("other bytes") };

  return {
    id,
    kind: has("kinds-filter") ? "fact" : "doc",
    title: id,
    citation_label: `${id}.md`,
    uri: `test:///${encodeURIComponent(id)}`,
    content,
    content_digest: has("no-digest") ? undefined : digestOf(content),
    score: has("frame-validity") && index === 0 ? 1.5 : 1 / (index + 1),
    token_cost: costOf(content) - (has("budget-honesty") && index === 0 ? 1 : 0),
    valid_from: has("as-of-temporal") ? "2026-09-01T00:00:00Z" : undefined,
    provenance: has("provenance-fixture-consistency") ? [wrongFile] : undefined,
  };
}

function resultOf(has, docs, { kinds, anchors, max_frames, max_tokens }) {
  const all = Object.entries(docs)
    .map((entry, index) => frameOf(has, entry, index))
    .filter(({ kind }) => has("kinds-filter") || !kinds?.length || kinds.includes(kind))
    .filter(({ uri }) => !(has("anchor-relevance") && anchors?.includes(uri)));
  if (has("over-budget")) return { frames: all, truncated: false };

  const frames = [];
  let tokens = max_tokens;

  for (const frame of all) {
    if (frames.length >= max_frames || frame.token_cost > tokens) continue;
    frames.push(frame);
    tokens -= frame.token_cost;
  }

  return { frames, truncated: frames.length < all.length };
}

function verified(has, docs, frames) {
  const statusOf = ({ frame_id, content_digest }) => {
    if (has("verify-honesty")) return "valid";
    if (!Object.hasOwn(docs, frame_id)) return "gone";

    return digestOf(docs[frame_id]) === content_digest ? "valid" : "stale";
  };

  const verdicts = frames.map((frame) => ({ frame, status: statusOf(frame) }));
  if (has("omit-verdict")) verdicts.shift();
  if (has("reorder-verdicts")) verdicts.reverse();
  if (has("duplicate-verdicts")) verdicts.push(...frames.map((frame) => ({ frame, status: "valid" })));

  return { type: "verified", response: { verdicts } };
}
