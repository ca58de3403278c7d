// Opens a commit so that it can be compared with the decisions on the way to an operation.

import { getOwn } from "../core/json.ts";
import { getDecisionSubjects } from "../journal/decisions.ts";
import type { RunState } from "../journal/state.ts";
import { listGatesToJudge } from "../rules/permission.ts";
import type { ProjectFiles } from "./files.ts";
import { pathToKey } from "./keys.ts";
import { openRevision, type RevisionOptions } from "./snapshot/revision.ts";

export interface CommitQuestion extends Pick<RevisionOptions, "through"> {
  readonly rev: string;
  readonly operation: string;
  readonly isSent?: boolean;
}

export function openJudgedCommit(
  { dir, files }: { readonly dir: string; readonly files: ProjectFiles },
  state: RunState,
  { rev, operation, isSent, through }: CommitQuestion,
): Promise<ProjectFiles> {
  const decided = listGatesToJudge(state.plan, operation)
    .flatMap(({ id }) => state.decisions.get(id) ?? [])
    .map(getDecisionSubjects);

  /** The digest that all the decisions agree on. */
  function expected(path: string): string | undefined {
    const digests = decided.flatMap((subjects) => getOwn(subjects, pathToKey(path)) ?? []);

    return digests.every((digest) => digest === digests[0]) ? digests[0] : undefined;
  }

  return openRevision(dir, rev, files, { expected, isSent, through });
}
