import { lasting } from "../names.ts";

export const largestEvidence = 20 * 2 ** 20;

/** The blob that holds a file of evidence. `owner` is the tenant, as `fileNameOf` spells it. */
export function evidenceName(owner: string, sha256: string): string {
  return `${lasting}evidence:${owner}:${sha256}`;
}
