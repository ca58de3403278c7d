// The built-in context provider. It splits the project's files into passages, ranks them with BM25, and
// verifies stored frames. It reads those files and writes only to its cache.

import manifest from "../../../package.json" with { type: "json" };
import { errorMessage } from "../../core/error.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { FileEntry } from "../../subjects/files.ts";
import { resolveRoot } from "../../subjects/snapshot/disk.ts";
import {
  type ContextQuery,
  type FrameId,
  isCompatible,
  parseRequest,
  protocolVersion,
} from "../protocol/messages.ts";
import type { Provider } from "../provider.ts";
import { search } from "./search.ts";
import { createSearchIndex } from "./search-index.ts";
import { filterRealErrors } from "./served.ts";
import { createSourceReader } from "./source.ts";
import { verifyFileFrames } from "./verify.ts";

const maxSearchAttempts = 3;

const acknowledgement: JsonObject = {
  type: "handshake_ack",
  protocol_version: protocolVersion,
  provider: {
    name: "proviso-files",
    version: manifest.version,
    data_flow: { reads: true, writes: false, egress: false, egress_scopes: ["local-only"] },
  },
  capabilities: { query: { kinds: ["doc", "snippet"] }, correlation: true, graph: true, verify: true },
};

/** Creates a provider for the files that match `entries`. No file is read until the first request. */
export function filesProvider(options: {
  dir: string;
  entries: readonly FileEntry[];
  cacheFolder?: string;
}): Provider {
  const { dir, entries, cacheFolder } = options;
  const root = resolveRoot(dir);
  const read = createSourceReader(root, cacheFolder);
  const index = createSearchIndex(root, entries, read, cacheFolder);

  async function find(query: ContextQuery, attempt = 1): Promise<JsonObject> {
    if (query.embedding)
      return createErrorReply("bad_request", "This provider takes no embedding. Send the query without one.");

    const snapshot = await index.refresh();
    const [fault] = snapshot.files.size === 0 ? filterRealErrors(snapshot.missing) : [];
    if (fault) return createErrorReply("unavailable", `No file can be served: ${fault.key} ${fault.reason}.`);

    const { frames, dropped, hasChangedFile: isOvertaken } = await search(root, snapshot, read, query);
    if (isOvertaken && attempt < maxSearchAttempts) return find(query, attempt + 1);

    const rest: JsonObject =
      dropped > 0 ? { truncated: true, dropped_estimate: dropped } : { truncated: false };

    return { type: "frames", result: { frames, ...rest } };
  }

  async function verify(frames: readonly FrameId[]): Promise<JsonObject> {
    const judgements = await verifyFileFrames(root, entries, read, frames);
    const verdicts = frames.map((frame, at) => ({ frame: copyFrameId(frame), ...judgements[at] }));

    return { type: "verified", response: { verdicts } };
  }

  async function answer(envelope: Json): Promise<Json | undefined> {
    const request = parseRequest(envelope);
    if (request.type === "error") return request;
    if (request.type === "shutdown") return undefined;
    if (request.type === "handshake") return answerHandshake(request.protocol_version);

    const work = request.type === "query" ? find(request.query) : verify(request.request.frames);
    const reply = await work.catch((error: unknown) => createErrorReply("internal", errorMessage(error)));

    return request.id === undefined ? reply : { ...reply, id: request.id };
  }

  // The index is saved whenever it changes, so `close` has nothing to do.
  return { answer, close: async () => {} };
}

function answerHandshake(version: string): JsonObject {
  if (isCompatible(version)) return acknowledgement;

  return createErrorReply(
    "incompatible_version",
    `This provider speaks ${protocolVersion}. Use a host of that major version.`,
  );
}

function copyFrameId({ provider_id, frame_id, content_digest }: FrameId): JsonObject {
  return { provider_id, frame_id, ...(content_digest === undefined ? {} : { content_digest }) };
}

function createErrorReply(code: string, message: string): JsonObject {
  return { type: "error", code, message };
}
