// Asks whether a guard's operation is authorized, and words the refusal that a hook prints.

import { ProvisoError } from "../core/error.ts";
import type { PushedCommit } from "../git/push.ts";
import { authorizeOperation } from "../project/queries/authorize.ts";
import type { AuthorizationView } from "../project/views.ts";
import type { Workspace } from "../project/workspace.ts";
import type { ActiveGuard } from "./active-guards.ts";

/** Why a hook stops something, and what to do next. */
export interface HookRefusal {
  readonly reason: string;
  readonly next: readonly string[];
}

/**
 * Checks the commit, or the working tree if none is given. `undefined` means that the operation is
 * authorized.
 */
export async function findHookRefusal(
  ws: Workspace,
  { operation, unpinned }: Pick<ActiveGuard, "operation" | "unpinned">,
  commit?: PushedCommit,
): Promise<HookRefusal | undefined> {
  if (unpinned) {
    return {
      reason: `${operation} is not authorized: ${unpinned} has had no run yet.`,
      next: ["proviso run"],
    };
  }

  const { authorized, explanation, next } = await askAuthorization(ws, operation, commit?.id);
  if (authorized) return undefined;

  const about = commit ? ` for ${commit.name} (${commit.id.slice(0, 12)})` : "";
  const reason = `${operation} is not authorized${about}: ${explanation.replace(/\.$/, "")}.`;

  return { reason, next };
}

type AuthorizationAnswer = Pick<AuthorizationView, "authorized" | "explanation" | "next">;

function askAuthorization(ws: Workspace, operation: string, rev?: string): Promise<AuthorizationAnswer> {
  return authorizeOperation(ws, operation, { rev, isAttempt: true, isSent: true }).catch((error: unknown) => {
    if (!(error instanceof ProvisoError && error.code === "RUN_ELSEWHERE")) throw error;

    const explanation = "only another runner has a run for it, whose files are not knowable from here";
    return { authorized: false, explanation, next: ["proviso run"] };
  });
}
