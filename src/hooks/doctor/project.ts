// `doctor`'s checks of the workflow file, the store and git.

import { accessSync, constants, existsSync } from "node:fs";
import { basename } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { findTopFolder, hasGitVersion } from "../../git/queries.ts";
import { findRepository } from "../../git/repository.ts";
import { locateWorkflow } from "../../project/locate.ts";
import { audit } from "../../project/queries/audit.ts";
import { checkWorkflow } from "../../project/queries/check.ts";
import { readDocument } from "../../project/workflow/load.ts";
import { getCurrentStore, type Workspace } from "../../project/workspace.ts";
import type { WorkflowDocument } from "../../workflow/schema.ts";
import { type Diagnosis, failed, passed, warning } from "./diagnosis.ts";

export async function checkWorkflowFile({ dir }: Workspace): Promise<Diagnosis[]> {
  const { file } = locateWorkflow(dir);
  if (!existsSync(file)) return [warning(`There is no ${basename(file)}.`, "proviso init")];

  try {
    await checkWorkflow(file);
    return [passed(`${basename(file)} is valid.`)];
  } catch (error) {
    if (error instanceof ProvisoError) return [failed(`${basename(file)} is not valid.`, "proviso check")];
    throw error;
  }
}

/** `undefined` if the file is missing or invalid, which has a finding of its own. */
export function readWorkflow({ dir }: Workspace): Promise<WorkflowDocument | undefined> {
  return readDocument(locateWorkflow(dir).file).catch(() => undefined);
}

export async function checkStore(ws: Workspace): Promise<Diagnosis[]> {
  if (existsSync(ws.home) && !isWritable(ws.home)) {
    const fix = `In an agent's sandbox, start the agent with --add-dir ${ws.home}. Otherwise check its permissions.`;
    return [failed(`${ws.home} cannot be written from here.`, fix)];
  }
  if (!(await getCurrentStore(ws)))
    return [warning("There has been no run yet, so every guard refuses what it matches.", "proviso run")];

  const { ok } = await audit(ws);
  const uncopied = ws.findStoreWarning();

  return [
    ok
      ? passed("The store opens, and its audit passes.")
      : failed("The store's audit fails.", "See what is damaged with `proviso audit`, and restore a backup."),
    ...(uncopied ? [warning(uncopied, "proviso store copy")] : []),
  ];
}

export async function checkGit({ dir }: Workspace): Promise<Diagnosis[]> {
  if (!findRepository(dir))
    return [
      warning(
        "The project is not in a git repository, so it has no `git:` subjects or push hook.",
        "git init",
      ),
    ];

  const top = await findTopFolder(dir);
  if (typeof top !== "string") {
    const [reason, fix = "Install git, or mend what it reports."] = top.reason.split(/; (?=if you trust)/);
    return [failed(`The project ${reason}.`, fix)];
  }

  return (await hasGitVersion(dir, 2, 31))
    ? [passed(`git reads the repository at ${top}.`)]
    : [warning("git is older than 2.31, so a hook in a new worktree may not find proviso.", "Upgrade git.")];
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
