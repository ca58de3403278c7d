import { getOrCompute } from "../../core/memoize.ts";
import { yieldIfDue } from "../../process/yield.ts";
import type { FileEntry } from "../../subjects/files.ts";
import { type ParsedFrameId, parseFrameId } from "./frame-id.ts";
import { createFrameJudge, type FileFrameJudge, type FrameVerdict } from "./judge.ts";
import { checkAvailability, type FileAvailability } from "./served.ts";
import type { ReadSource } from "./source.ts";

export interface FrameToVerify {
  readonly frame_id: string;
  readonly content_digest?: string | undefined;
}

const unknown: FrameVerdict = { status: "unknown" };

/** Returns a verdict for each frame, in order. Each file that the frames name is read once. */
export async function verifyFileFrames(
  root: string,
  entries: readonly FileEntry[],
  read: ReadSource,
  frames: readonly FrameToVerify[],
): Promise<FrameVerdict[]> {
  const verdicts = frames.map(() => unknown);
  const byPath = new Map<string, { at: number; id: string; held: ParsedFrameId; digest: string }[]>();

  for (const [at, { frame_id: id, content_digest: digest }] of frames.entries()) {
    const held = parseFrameId(id);
    if (held && typeof digest === "string")
      getOrCompute(byPath, held.path, () => []).push({ at, id, held, digest });
  }

  const availability = await checkAvailability(root, entries, [...byPath.keys()]);

  for (const [path, questions] of byPath) {
    await yieldIfDue();

    const judge = await createJudgeForPath(path, availability(path), read);
    for (const { at, id, held, digest } of questions) verdicts[at] = judge(id, held, digest);
  }

  return verdicts;
}

async function createJudgeForPath(
  path: string,
  availability: FileAvailability,
  read: ReadSource,
): Promise<FileFrameJudge> {
  if (availability === "absent") return () => ({ status: "gone" });

  const outline = availability === "served" ? (await read(path))?.outline : undefined;

  return outline ? createFrameJudge(path, outline) : () => unknown;
}
