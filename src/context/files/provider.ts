import manifest from "../../../package.json" with { type: "json" };
import { messageOf } from "../../core/error.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { realRoot } from "../../subjects/disk.ts";
import type { FileEntry } from "../../subjects/files.ts";
import {
  type FrameId,
  isCompatible,
  parseRequest,
  protocolVersion,
  type Query,
} from "../protocol/messages.ts";
import type { Provider } from "../provider.ts";
import { search } from "./search.ts";
import { searchIndex } from "./search-index.ts";
import { faultsAmong } from "./served.ts";
import { sourceReader } from "./source.ts";
import { verifyFrames } from "./verify.ts";

const attempts = 3;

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

/** Serves the files that the entries name. It touches none until it is asked. */
export function filesProvider(options: {
  dir: string;
  entries: readonly FileEntry[];
  cacheFolder?: string;
}): Provider {
  const { dir, entries, cacheFolder } = options;
  const root = realRoot(dir);
  const read = sourceReader(root, cacheFolder);
  const index = searchIndex(root, entries, read, cacheFolder);

  async function find(query: Query, attempt = 1): Promise<JsonObject> {
    if (query.embedding)
      return failure("bad_request", "This provider takes no embedding. Send the query without one.");

    const snapshot = await index.refresh();
    const [fault] = snapshot.files.size === 0 ? faultsAmong(snapshot.missing) : [];
    if (fault) return failure("unavailable", `No file can be served: ${fault.key} ${fault.reason}.`);

    const { frames, dropped, isOvertaken } = await search(root, snapshot, read, query);
    if (isOvertaken && attempt < attempts) return find(query, attempt + 1);

    const rest: JsonObject =
      dropped > 0 ? { truncated: true, dropped_estimate: dropped } : { truncated: false };

    return { type: "frames", result: { frames, ...rest } };
  }

  async function verify(frames: readonly FrameId[]): Promise<JsonObject> {
    const judgements = await verifyFrames(root, entries, read, frames);
    const verdicts = frames.map((frame, at) => ({ frame: echoOf(frame), ...judgements[at] }));

    return { type: "verified", response: { verdicts } };
  }

  async function answer(envelope: Json): Promise<Json | undefined> {
    const request = parseRequest(envelope);
    if (request.type === "error") return request;
    if (request.type === "shutdown") return undefined;
    if (request.type === "handshake") return greeting(request.protocol_version);

    const work = request.type === "query" ? find(request.query) : verify(request.request.frames);
    const reply = await work.catch((error: unknown) => failure("internal", messageOf(error)));

    return request.id === undefined ? reply : { ...reply, id: request.id };
  }

  // The index is saved as it changes, so nothing is left to do at the end.
  return { answer, close: async () => {} };
}

function greeting(version: string): JsonObject {
  if (isCompatible(version)) return acknowledgement;

  return failure(
    "incompatible_version",
    `This provider speaks ${protocolVersion}. Use a host of that major version.`,
  );
}

function echoOf({ provider_id, frame_id, content_digest }: FrameId): JsonObject {
  return { provider_id, frame_id, ...(content_digest === undefined ? {} : { content_digest }) };
}

function failure(code: string, message: string): JsonObject {
  return { type: "error", code, message };
}
