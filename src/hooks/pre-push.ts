// Git's pre-push hook: refuses a push whose commits are not authorized.

import { compileCallMatcher, compileToolMatcher } from "../gates/guard/match.ts";
import type { PushedCommit } from "../git/push-refs.ts";
import type { Workspace } from "../project/workspace.ts";
import { type ActiveGuard, loadActiveGuards, loadActiveRuns } from "./active-guards.ts";
import { invalidInputError } from "./input.ts";
import { findHookRefusal, type HookRefusal } from "./refusal.ts";

/**
 * Checks each ref in the hook's input. Deleting a ref sends no commit, so the working tree is checked
 * instead.
 */
export async function guardPush(ws: Workspace, input: string): Promise<HookRefusal | undefined> {
  const commits = input.split(/\r?\n/).filter(Boolean).map(parsePushedRef);
  if (commits.length === 0) return undefined;

  const distinct = new Map(commits.map((commit) => [commit?.id, commit]));

  for (const guard of await loadPushGuards(ws)) {
    for (const commit of distinct.values()) {
      const refusal = await findHookRefusal(ws, guard, commit);
      if (refusal) return refusal;
    }
  }

  return undefined;
}

/**
 * Parses `LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID` from the right, since the local ref may contain spaces.
 */
function parsePushedRef(line: string): PushedCommit | undefined {
  const [id = "", name = ""] = line.split(" ").slice(-3);
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id)) throw invalidInputError("is not git's list of refs");

  return /^0+$/.test(id) ? undefined : { name, id };
}

async function loadPushGuards(ws: Workspace): Promise<Pick<ActiveGuard, "operation" | "unpinned">[]> {
  const found: ActiveGuard[] = [];

  for (const guard of await loadActiveGuards(ws, await loadActiveRuns(ws))) {
    if ((await compileToolMatcher(guard.tool))("Bash") && (await compileCallMatcher(guard.match))("git push"))
      found.push(guard);
  }

  return found.length > 0 ? found : [{ operation: "push" }];
}
