import { ProvisoError } from "../core/error.ts";
import { findCommitId } from "./queries.ts";

/** The id of the commit that the user named. Throws if there is none. */
export async function resolveCommit(dir: string, rev: string): Promise<string> {
  const id = await findCommitId(dir, rev);
  if (id) return id;

  throw new ProvisoError(
    "REVISION_NOT_FOUND",
    `${JSON.stringify(rev)} names no commit in ${dir}. Check its spelling, or fetch it.`,
  );
}
