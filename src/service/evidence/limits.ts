// Size limits for evidence files.

import { ProvisoError } from "../../core/error.ts";
import { largestEvidence } from "../../store/service/evidence-names.ts";

export const largestFile = largestEvidence;

export const largestTotal = 100 * 2 ** 20;

export interface AnnouncedFile {
  readonly sha256: string;
  readonly size_bytes: number;
}

/** Refuses the files of one request if one of them, or all together, are too large. */
export function checkSizes(files: readonly AnnouncedFile[]): void {
  const large = files.find(({ size_bytes }) => size_bytes > largestFile);
  if (large) throw tooLargeError(`The file ${large.sha256} is over 20 MiB. Give a smaller one.`);

  if (files.reduce((total, { size_bytes }) => total + size_bytes, 0) > largestTotal) {
    throw tooLargeError("The files hold more than 100 MiB in all. Give fewer or smaller ones.");
  }
}

export function tooLargeError(message: string): ProvisoError {
  return new ProvisoError("EVIDENCE_TOO_LARGE", message);
}
