import { Readable } from "node:stream";
import { ProvisoError } from "../../core/error.ts";
import { logPart, type Part } from "../../project/queries/log/range.ts";
import { judgedAttempt } from "../../project/queries/verdict/attempt.ts";
import type { Judged } from "../../project/queries/verdict/judged.ts";
import { selectRun } from "../../project/runs/select.ts";
import { type Acting, isElsewhere } from "./acting.ts";
import { relay } from "./relay.ts";

// The store has most bytes that a request wants. The holder is asked only for those that it lacks.

const pieceBytes = 4 << 20;

/** Until an attempt ends, what it prints is on its runner's disk alone. */
export async function servedLog(
  acting: Acting,
  attempt: string,
  part: Part,
): Promise<AsyncIterable<Uint8Array>> {
  const { ws, run } = acting;
  if (!isElsewhere(acting) || !(await isAtWork(acting, attempt))) return logPart(ws, run, attempt, part);

  return part.tail === undefined
    ? inPieces(acting, attempt, part)
    : Readable.from([await relay(acting, "printed", { attempt, ...part })]);
}

async function isAtWork({ ws, run }: Acting, id: string): Promise<boolean> {
  const { unsettled } = (await selectRun(ws, { run })).state;

  return [...unsettled].some(({ intent, observation }) => `${intent.attempt}` === id && !observation);
}

async function* inPieces(acting: Acting, attempt: string, part: Part): AsyncIterable<Uint8Array> {
  const { offset: start = 0, length: wanted = Number.POSITIVE_INFINITY } = part;

  for (let offset = start; offset < start + wanted; offset += pieceBytes) {
    const length = Math.min(pieceBytes, start + wanted - offset);
    const piece = await relay(acting, "printed", { attempt, offset, length });

    yield piece;
    if (piece.length < length) return;
  }
}

/** A judged file of which no copy was kept may still be in the holder's folder. */
export async function servedVerdict(acting: Acting, attempt: string): ReturnType<typeof judgedAttempt> {
  const judged = await judgedAttempt(acting.ws, acting.run, attempt);
  if (!isElsewhere(acting)) return judged;

  const open: Judged["open"] = async (slot, declaration) => {
    const kept = await judged.open(slot, declaration);
    if (kept.kind !== "unusable" || declaration.kind !== "file") return kept;

    const { format, sha256, filename = slot } = declaration;

    try {
      const bytes = await relay(acting, "evidence", { attempt, slot });
      return { kind: "media", format, sha256, filename, bytes, declaration };
    } catch (error) {
      if (error instanceof ProvisoError && error.code === "EVIDENCE_NOT_FOUND") return kept;
      throw error;
    }
  };

  return { ...judged, open };
}
