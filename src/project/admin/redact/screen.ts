import type { Masker } from "../../../process/mask.ts";
import type { Blobs } from "../../../store/store.ts";
import { findKeySensitivity } from "../../../subjects/keep.ts";
import { findContentSensitivity } from "../../../subjects/sensitive.ts";
import { maskerFor, type Workspace } from "../../workspace.ts";
import type { Mention } from "./inventory.ts";

/** Each chunk is searched with this many bytes of the one before, to find a secret that spans both. */
const overlap = 64 * 1024;

export interface Screen {
  isSensitive(mention: Mention): Promise<boolean>;
  /** The declared secrets that could not be searched for so far. */
  readonly unset: ReadonlySet<string>;
}

/** Finds stored content that is sensitive, by the same rule that keeps such content from being stored. */
export function screenFor(ws: Workspace, blobs: Blobs): Screen {
  const look = ws.files.look();
  const unset = new Set<string>();
  const searched = new Map<string, boolean>();

  async function isSensitive(mention: Mention): Promise<boolean> {
    if (mention.kind === "subject" && findKeySensitivity(mention.key, look)) return true;

    const search = `${mention.plan.digest} ${mention.digest}`;
    const known = searched.get(search);
    if (known !== undefined) return known;

    const pieces = await blobs.read(mention.digest);
    const masker = maskerFor(ws, mention.plan);
    if (pieces) for (const name of masker.unset) unset.add(name);

    const found = pieces !== undefined && (await holdsSecret(pieces, masker));
    searched.set(search, found);

    return found;
  }

  return { isSensitive, unset };
}

async function holdsSecret(pieces: AsyncIterable<Uint8Array>, masker: Masker): Promise<boolean> {
  let window: Buffer = Buffer.alloc(0);

  for await (const piece of pieces) {
    window = Buffer.concat([window.subarray(-overlap), piece]);
    if (findContentSensitivity(window, masker)) return true;
  }

  return false;
}
