// `proviso doctor`: checks that the workflow, the store, git, the hooks and the agents work together here, and
// gives the fix for each finding. It changes no file of the project, and calls no model.

import type { Workspace } from "../../project/workspace.ts";
import { findInstallTarget } from "../install/install.ts";
import { checkAgents } from "./agents.ts";
import { type Diagnosis, type DoctorArea, diagnoseError } from "./diagnosis.ts";
import { checkHooks } from "./hooks.ts";
import { checkNotifications } from "./notify.ts";
import { checkGit, checkStore, checkWorkflowFile } from "./project.ts";

export interface DoctorView {
  /** No check failed. There may be warnings. */
  readonly ok: boolean;
  readonly checks: readonly (Diagnosis & { readonly area: DoctorArea })[];
}

/** `self` is the command that runs this proviso. */
export async function examineProject(ws: Workspace, self: readonly string[]): Promise<DoctorView> {
  const target = { ...(await findInstallTarget(ws)), self };
  const checks: DoctorView["checks"][number][] = [];

  async function examine(
    area: DoctorArea,
    check: () => Promise<Diagnosis[]>,
    otherFix: string,
  ): Promise<void> {
    const found = await check().catch((error: unknown) => [diagnoseError(error, otherFix)]);
    checks.push(...found.map((diagnosis) => ({ area, ...diagnosis })));
  }

  await examine("workflow", () => checkWorkflowFile(ws), "proviso check");
  await examine(
    "store",
    () => checkStore(ws),
    "Check the permissions of the store, or restore it from a backup.",
  );
  await examine("git", () => checkGit(ws), "git status");
  await examine("hooks", () => checkHooks(ws, target), "proviso hook install");
  await examine("agents", () => checkAgents(ws, target), "proviso check");
  await examine("notify", () => checkNotifications(ws), "proviso notify");

  return { ok: checks.every(({ status }) => status !== "failed"), checks };
}
