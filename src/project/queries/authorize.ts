import { joinClauses } from "../../rules/explain.ts";
import { explainRefusal } from "../../rules/explain-refusal.ts";
import type { GateEvaluations } from "../../rules/gate-evaluations.ts";
import { findRunRefusal, isGateRefusal, type PermissionRefusal } from "../../rules/permission.ts";
import { listGrantingGates } from "../../workflow/structure.ts";
import { listDueGates, suggestForRefusal } from "../runs/advice.ts";
import { formatNextSteps } from "../runs/next-steps.ts";
import { checkPermission } from "../runs/permission.ts";
import { clearRefusal, noteRefusal } from "../runs/refusal-notes.ts";
import { getRunWorkspace, scopeToWorktree } from "../runs/runner.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { AuthorizationView } from "../views.ts";
import { getCurrentStore, type Workspace } from "../workspace.ts";

export interface AuthorizeOptions extends RunChoice {
  /** Reads the files that git tracks from this commit, not from the working tree. */
  readonly rev?: string;
  /** That commit is about to be pushed. */
  readonly isSent?: boolean;
  /** The caller is about to do the operation. A refusal for want of a decision then shows in the inbox. */
  readonly isAttempt?: boolean;
}

/** The answer for a project that has no run yet. */
export function refuseWithoutRun(operation: string): AuthorizationView {
  const explanation = `no gate grants ${operation}: there is no run yet`;

  return { run: null, operation, authorized: false, explanation, next: ["proviso run"] };
}

/** Whether the operation may be done now. It writes to no journal. */
export async function authorizeOperation(
  ws: Workspace,
  operation: string,
  options: AuthorizeOptions = {},
): Promise<AuthorizationView> {
  const current = await getCurrentStore(ws);
  const anyRun = current && (await scopeToWorktree(ws, current).runs({ limit: 1 })).length > 0;
  if (!anyRun && options.run === undefined) return refuseWithoutRun(operation);

  const selected = await selectRun(ws, options, (plan) => listGrantingGates(plan, operation).length > 0);
  const { store, state } = selected;
  const { run } = state;

  const refuse = async (
    evaluations: GateEvaluations,
    reasons: readonly PermissionRefusal[],
  ): Promise<AuthorizationView> => ({
    run,
    operation,
    authorized: false,
    explanation: joinClauses(explainRefusal(state, evaluations, operation, reasons)),
    next: await formatNextSteps(store, run, suggestForRefusal(state, evaluations, reasons)),
  });

  // A run that is refused as a whole needs no files read, and they may be on another runner.
  const refusal = findRunRefusal(selected);
  if (refusal) return refuse(new Map(), [refusal]);

  const { rev, isSent } = options;
  const revision =
    rev === undefined
      ? undefined
      : await (await import("../../subjects/judged-commit.ts")).openJudgedCommit(
          getRunWorkspace(ws, selected),
          state,
          { rev, operation, isSent },
        );
  const { permission, evaluations } = await checkPermission(ws, selected, { operation, revision }).finally(
    () => revision?.close(),
  );
  if (!permission.allowed) {
    if (rev !== undefined && permission.reasons.some(isGateRefusal)) {
      const advice = await (await import("./commit-advice.ts")).adviseOnCommit({
        dir: getRunWorkspace(ws, selected).dir,
        rev,
        changed: [...evaluations.values()].flatMap(({ changed }) => changed),
        isWorkingTreeAuthorized: async () =>
          (await checkPermission(ws, selected, { operation })).permission.allowed,
      });

      if (advice) {
        const view = await refuse(evaluations, permission.reasons);
        return {
          ...view,
          explanation: `${view.explanation.replace(/\.$/, "")}. ${advice.remark}`,
          next: advice.next,
        };
      }
    }

    if (options.isAttempt && listDueGates(state, evaluations, permission.reasons).length > 0) {
      noteRefusal(ws.home, state, operation);
      (await import("../notify/announce.ts")).announceWaits(ws, run);
    }

    return refuse(evaluations, permission.reasons);
  }
  if (options.isAttempt) clearRefusal(ws.home, state, operation);

  return {
    run,
    operation,
    authorized: true,
    explanation: `${operation} is granted by ${permission.grant.gate}`,
    next: [],
  };
}
