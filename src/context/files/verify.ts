import type { FileEntry } from "../../subjects/files.ts";
import { remembered } from "../../subjects/memo.ts";
import { isPauseDue, pause } from "../../subjects/pace.ts";
import { type ParsedId, parseId } from "./frame-id.ts";
import { type Judge, type Judgement, judgeOf } from "./judge.ts";
import { type Standing, standingOf } from "./served.ts";
import type { ReadSource } from "./source.ts";

export interface Held {
  readonly frame_id: string;
  readonly content_digest?: string | undefined;
}

const unknown: Judgement = { status: "unknown" };

/** A judgement for each frame, in order, from one fresh read of each file that they name. */
export async function verifyFrames(
  root: string,
  entries: readonly FileEntry[],
  read: ReadSource,
  frames: readonly Held[],
): Promise<Judgement[]> {
  const judgements = frames.map(() => unknown);
  const byPath = new Map<string, { at: number; id: string; held: ParsedId; digest: string }[]>();

  for (const [at, { frame_id: id, content_digest: digest }] of frames.entries()) {
    const held = parseId(id);
    if (held && typeof digest === "string")
      remembered(byPath, held.path, () => []).push({ at, id, held, digest });
  }

  const standing = await standingOf(root, entries, [...byPath.keys()]);

  for (const [path, questions] of byPath) {
    if (isPauseDue()) await pause();

    const judge = await judgeFor(path, standing(path), read);
    for (const { at, id, held, digest } of questions) judgements[at] = judge(id, held, digest);
  }

  return judgements;
}

async function judgeFor(path: string, standing: Standing, read: ReadSource): Promise<Judge> {
  if (standing === "absent") return () => ({ status: "gone" });

  const outline = standing === "served" ? (await read(path))?.outline : undefined;

  return outline ? judgeOf(path, outline) : () => unknown;
}
