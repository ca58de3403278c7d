import type { Masker } from "../../../process/mask.ts";
import type { Blobs } from "../../../store/store.ts";
import { findKeySensitivity } from "../../../subjects/kept-content.ts";
import { findContentSensitivity } from "../../../subjects/sensitive.ts";
import { createPlanMasker, type Workspace } from "../../workspace.ts";
import type { ContentReference } from "./references.ts";

/** Each chunk is searched with this many bytes of the one before, to find a secret that spans both. */
const overlap = 64 * 1024;

export interface SensitivityScanner {
  isSensitive(reference: ContentReference): Promise<boolean>;
  /** The declared secrets that could not be searched for so far. */
  readonly unset: ReadonlySet<string>;
}

/** Finds stored content that is sensitive, by the same rule that keeps such content from being stored. */
export function createSensitivityScanner(ws: Workspace, blobs: Blobs): SensitivityScanner {
  const snapshot = ws.files.snapshot();
  const unset = new Set<string>();
  const searched = new Map<string, boolean>();

  async function isSensitive(reference: ContentReference): Promise<boolean> {
    if (reference.kind === "subject" && findKeySensitivity(reference.key, snapshot)) return true;

    const search = `${reference.plan.digest} ${reference.digest}`;
    const known = searched.get(search);
    if (known !== undefined) return known;

    const pieces = await blobs.read(reference.digest);
    const masker = createPlanMasker(ws, reference.plan);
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
