import { ProvisoError } from "../core/error.ts";
import type { PushedCommit } from "../git/push-refs.ts";
import { authorizeOperation } from "../project/queries/authorize.ts";
import type { AuthorizationView } from "../project/views.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Guard } from "./in-force.ts";

/** Why a hook stops something, and what to do next. */
export interface Refusal {
  readonly reason: string;
  readonly next: readonly string[];
}

/** Judges the commit, or without one the working tree. */
export async function refusalOf(
  ws: Workspace,
  { operation, unpinned }: Pick<Guard, "operation" | "unpinned">,
  commit?: PushedCommit,
): Promise<Refusal | undefined> {
  if (unpinned) {
    return {
      reason: `${operation} is not authorized: ${unpinned} has had no run yet.`,
      next: ["proviso run"],
    };
  }

  const { authorized, explanation, next } = await answerFor(ws, operation, commit?.id);
  if (authorized) return undefined;

  const about = commit ? ` for ${commit.name} (${commit.id.slice(0, 12)})` : "";
  const reason = `${operation} is not authorized${about}: ${explanation.replace(/\.$/, "")}.`;

  // Checking or approving again would not help, since both look at the working tree.
  if (commit && (await answerFor(ws, operation)).authorized) {
    const advice = "The working tree is authorized, but this commit differs from it.";
    return { reason: `${reason} ${advice} Commit those files and push that commit.`, next: ["git status"] };
  }

  return { reason, next };
}

type Answer = Pick<AuthorizationView, "authorized" | "explanation" | "next">;

function answerFor(ws: Workspace, operation: string, rev?: string): Promise<Answer> {
  return authorizeOperation(ws, operation, { rev }).catch((error: unknown) => {
    if (!(error instanceof ProvisoError && error.code === "RUN_ELSEWHERE")) throw error;

    const explanation = "only another runner has a run for it, whose files are not knowable from here";
    return { authorized: false, explanation, next: ["proviso run"] };
  });
}
