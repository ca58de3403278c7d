// Adds to a gate with `exclude_authors` those of its signers who wrote the branch's commits.

import { computeDigest } from "../core/digest.ts";
import { selectAuthors, toAuthorKey } from "../gates/authors.ts";
import { type Subject, SubjectSet } from "../gates/subject-set.ts";
import { listAuthors } from "../git/authors.ts";
import type { Approvers } from "../workflow/plan.ts";
import type { FileSnapshot } from "./files.ts";

const text = "wrote a commit of this branch, and so may not approve it";
const author: Subject = { digest: computeDigest(text), text, implied: true };

export async function addAuthors(
  { signers }: Approvers,
  bound: SubjectSet,
  { root, outgoing, commit = "HEAD" }: FileSnapshot,
): Promise<SubjectSet> {
  // A snapshot that reads no history, such as a proof's, has no `outgoing`.
  if (root === undefined || !outgoing) return bound;

  const addresses = await listAuthors(root, commit);
  const authors =
    "reason" in addresses
      ? new SubjectSet(new Map(), [
          { key: "author:", label: "the commits' authors", reason: addresses.reason, implied: true },
        ])
      : new SubjectSet(new Map(selectAuthors(signers, addresses).map((one) => [toAuthorKey(one), author])));

  return SubjectSet.union([bound, authors]);
}
