import { callMatcher, toolMatcher } from "../gates/guard/match.ts";
import type { PushedCommit } from "../git/push-refs.ts";
import type { Workspace } from "../project/workspace.ts";
import { type Guard, guardsInForce, runsInForce } from "./in-force.ts";
import { malformed } from "./input.ts";
import { type Refusal, refusalOf } from "./refusal.ts";

/** Judges every ref in the input of git's pre-push hook. A deletion sends no commit, so the working tree is judged. */
export async function guardPush(ws: Workspace, input: string): Promise<Refusal | undefined> {
  const commits = input.split(/\r?\n/).filter(Boolean).map(commitOf);
  if (commits.length === 0) return undefined;

  const distinct = new Map(commits.map((commit) => [commit?.id, commit]));

  for (const guard of await pushGuards(ws)) {
    for (const commit of distinct.values()) {
      const refusal = await refusalOf(ws, guard, commit);
      if (refusal) return refusal;
    }
  }

  return undefined;
}

/** Read from the right, since the local ref is as it was typed and may hold spaces. */
function commitOf(line: string): PushedCommit | undefined {
  const [id = "", name = ""] = line.split(" ").slice(-3);
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id)) throw malformed("is not git's list of refs");

  return /^0+$/.test(id) ? undefined : { name, id };
}

async function pushGuards(ws: Workspace): Promise<Pick<Guard, "operation" | "unpinned">[]> {
  const found: Guard[] = [];

  for (const guard of await guardsInForce(ws, await runsInForce(ws))) {
    if ((await toolMatcher(guard.tool))("Bash") && (await callMatcher(guard.match))("git push"))
      found.push(guard);
  }

  return found.length > 0 ? found : [{ operation: "push" }];
}
