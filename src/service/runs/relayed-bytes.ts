// Logs and evidence for a run that another runner holds. That runner is asked only for bytes that the store lacks.

import { Readable } from "node:stream";
import { ProvisoError } from "../../core/error.ts";
import { type ByteRange, readLogRange } from "../../project/queries/log/range.ts";
import { loadAttemptVerdict } from "../../project/queries/verdict/attempt.ts";
import type { VerdictWithEvidence } from "../../project/queries/verdict/evidence.ts";
import { selectRun } from "../../project/runs/select.ts";
import { isElsewhere, type RunRequest } from "./principal-scope.ts";
import { relay } from "./relay.ts";

// The store has most bytes that a request wants. The holder is asked only for those that it lacks.

const chunkBytes = 4 << 20;

/** While an attempt runs, its output is only on its runner's disk. */
export async function readServedLog(
  request: RunRequest,
  attempt: string,
  part: ByteRange,
): Promise<AsyncIterable<Uint8Array>> {
  const { ws, run } = request;
  if (!isElsewhere(request) || !(await isAttemptRunning(request, attempt)))
    return readLogRange(ws, run, attempt, part);

  return part.tail === undefined
    ? relayInChunks(request, attempt, part)
    : Readable.from([await relay(request, "printed", { attempt, ...part })]);
}

async function isAttemptRunning({ ws, run }: RunRequest, id: string): Promise<boolean> {
  const { unsettled } = (await selectRun(ws, { run })).state;

  return [...unsettled].some(({ intent, observation }) => `${intent.attempt}` === id && !observation);
}

async function* relayInChunks(
  request: RunRequest,
  attempt: string,
  part: ByteRange,
): AsyncIterable<Uint8Array> {
  const { offset: start = 0, length: wanted = Number.POSITIVE_INFINITY } = part;

  for (let offset = start; offset < start + wanted; offset += chunkBytes) {
    const length = Math.min(chunkBytes, start + wanted - offset);
    const piece = await relay(request, "printed", { attempt, offset, length });

    yield piece;
    if (piece.length < length) return;
  }
}

/** A judged file of which no copy was kept may still be in the holder's folder. */
export async function loadServedVerdict(
  request: RunRequest,
  attempt: string,
): ReturnType<typeof loadAttemptVerdict> {
  const judged = await loadAttemptVerdict(request.ws, request.run, attempt);
  if (!isElsewhere(request)) return judged;

  const open: VerdictWithEvidence["open"] = async (slot, declaration) => {
    const kept = await judged.open(slot, declaration);
    if (kept.kind !== "unusable" || declaration.kind !== "file") return kept;

    const { format, sha256, filename = slot } = declaration;

    try {
      const bytes = await relay(request, "evidence", { attempt, slot });
      return { kind: "media", format, sha256, filename, bytes, declaration };
    } catch (error) {
      if (error instanceof ProvisoError && error.code === "EVIDENCE_NOT_FOUND") return kept;
      throw error;
    }
  };

  return { ...judged, open };
}
