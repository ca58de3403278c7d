// Reads the workflow, its cards and its signers from the base branch, so that a pull request cannot set its own rules.

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { exportCommit } from "../../git/export-commit.ts";
import { compile } from "../../workflow/compile.ts";
import type { PinnedWorkflow, Plan } from "../../workflow/plan.ts";
import { workflowNames } from "../locate.ts";
import { loadWorkflow } from "../workflow/load.ts";

export interface BasePolicy {
  readonly commit: string;
  readonly pinned: PinnedWorkflow;
  readonly plan: Plan;
  /** The project's folder in the copy of the base. */
  readonly dir: string;
  /** The project's folder and its workflow file, from the top of the repository. */
  readonly prefix: string;
  readonly file: string;
}

/** Copies the base into the new folder `target`, which the caller removes. */
export async function loadBasePolicy(project: string, base: string, target: string): Promise<BasePolicy> {
  await mkdir(target);
  const dir = await exportCommit(project, base, target);
  if (typeof dir !== "string")
    throw new ProvisoError("REVISION_NOT_FOUND", `The base ${base} ${dir.reason}.`);

  const prefix = relative(target, dir);
  const name = workflowNames.find((candidate) => existsSync(join(dir, candidate)));
  if (!name) {
    throw new ProvisoError(
      "WORKFLOW_NOT_FOUND",
      `The base ${base.slice(0, 12)} has no ${join(prefix, workflowNames[0])}, and CI takes its policy from there. Merge the workflow first.`,
    );
  }

  const { pinned } = await loadWorkflow(join(dir, name), dir);

  return { commit: base, pinned, plan: compile(pinned), dir, prefix, file: join(prefix, name) };
}
