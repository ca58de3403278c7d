// Outgoing subjects: versions of files that unpushed commits hold and the tip does not. A push sends them too.
// An approval covers the ones that it names, and still holds once they are pushed or squashed away.

import { computeDigest, computeJsonDigest, type Digest, type Subjects } from "../core/digest.ts";

/** What the project keeps of a decision's outgoing subjects, so that another run can tell what it covers. */
export interface OutgoingSummary {
  /** The digest of the decision's other subjects. */
  readonly rest: Digest;
  /** A short digest of each outgoing subject. Empty if there were too many to keep. */
  readonly versions: readonly string[];
}

const prefix = "outgoing:";
const maxSummarized = 500;

export function toOutgoingKey(path: string, blob: string): string {
  return `${prefix}${path}@${blob.slice(0, 12)}`;
}

export function isOutgoingKey(key: string): boolean {
  return key.startsWith(prefix);
}

/** The path of the file that an outgoing subject is a version of. */
export function getOutgoingPath(key: string): string {
  return key.slice(prefix.length, key.lastIndexOf("@"));
}

/** `undefined` if none of the subjects is outgoing. */
export function summarizeOutgoing(subjects: Subjects): OutgoingSummary | undefined {
  const versions = listVersions(subjects);
  if (versions.length === 0) return undefined;

  const rest = Object.entries(subjects).filter(([key]) => !isOutgoingKey(key));

  return {
    rest: computeJsonDigest(Object.fromEntries(rest)),
    versions: versions.length > maxSummarized ? [] : versions,
  };
}

/** A test for the decisions that were about these subjects and perhaps more outgoing ones. */
export function compileCoverageTest(
  subjects: Subjects,
  digest: Digest,
): (decided: OutgoingSummary) => boolean {
  const rest = summarizeOutgoing(subjects)?.rest ?? digest;
  const versions = listVersions(subjects);

  return (decided) => decided.rest === rest && versions.every((one) => decided.versions.includes(one));
}

function listVersions(subjects: Subjects): string[] {
  return Object.keys(subjects)
    .filter(isOutgoingKey)
    .map((key) => computeDigest(`${key}\0${subjects[key]}`).slice(-24))
    .sort();
}
