// Whether the files that a run's plan was read from now give a different plan, or none.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { computeDigest, computeJsonDigest } from "../../core/digest.ts";
import type { SubjectSet } from "../../gates/subject-set.ts";
import type { PlanSourceFile } from "../../journal/events.ts";
import type { RunState } from "../../journal/state.ts";
import { pathToKey } from "../../subjects/keys.ts";

export async function hasPlanChanged(dir: string, state: RunState): Promise<boolean> {
  const { file, plan } = state.started;
  if (!file) return false;

  try {
    if (
      listSources(state).every(
        ({ path, digest }) => computeDigest(readFileSync(resolve(dir, path))) === digest,
      )
    )
      return false;

    const { loadWorkflow } = await import("../workflow/load.ts");
    return computeJsonDigest((await loadWorkflow(resolve(dir, file.path), dir)).pinned) !== plan;
  } catch {
    return true;
  }
}

/** Whether these subjects include an edited workflow, so that a reviewer would not see the one that runs. */
export async function bindsEditedPlan(dir: string, state: RunState, bound: SubjectSet): Promise<boolean> {
  const isEdited = ({ path, digest }: PlanSourceFile): boolean =>
    (bound.found.get(pathToKey(path))?.digest ?? digest) !== digest;

  return listSources(state).some(isEdited) && (await hasPlanChanged(dir, state));
}

function listSources({ started }: RunState): readonly PlanSourceFile[] {
  return [...(started.file ? [started.file] : []), ...(started.sources ?? [])];
}
