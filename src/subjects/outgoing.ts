// Adds to a review on the way to a push what the unpushed commits hold and the tip does not.

import { computeDigest } from "../core/digest.ts";
import { childPath, relativePath } from "../core/paths.ts";
import { compileCallMatcher } from "../gates/guard/match.ts";
import { toOutgoingKey } from "../gates/outgoing.ts";
import { type Subject, SubjectSet } from "../gates/subject-set.ts";
import { findRepository } from "../git/repository.ts";
import { createScope } from "../journal/scope.ts";
import type { RunState } from "../journal/state.ts";
import { listGatesToJudge } from "../rules/permission.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";
import { collectWithDependencies, isBlocking } from "../workflow/structure.ts";
import { MissingValueError } from "../workflow/template.ts";
import { isFileEntry, renderBinds } from "./entries.ts";
import type { FileEntry, FileSnapshot } from "./files.ts";
import { pathToKey } from "./keys.ts";
import { compileEntryMatcher } from "./snapshot/entry-matcher.ts";

/** `bound`, with the outgoing versions of the files that the gate binds, or would bind if they were still there. */
export async function addOutgoing(
  gate: GateStep,
  bound: SubjectSet,
  state: RunState,
  snapshot: FileSnapshot,
): Promise<SubjectSet> {
  const { root } = snapshot;
  if (root === undefined || !snapshot.outgoing || !findRepository(root)) return bound;

  const { plan } = state;
  const operations = [...new Set(plan.gates.flatMap((one) => one.gate.grants))].filter((operation) =>
    listGatesToJudge(plan, operation).includes(gate),
  );
  const isPlanned = await hasPushStep(state, operations, root);
  if (!isPlanned && !(await guardsPush(plan, operations))) return bound;

  const outgoing = await snapshot.outgoing(isPlanned);
  if (!outgoing) return bound;
  if ("reason" in outgoing) {
    const fault = {
      key: "outgoing:",
      label: "the unpushed history",
      reason: outgoing.reason,
      implied: true,
    } as const;
    return SubjectSet.union([bound, new SubjectSet(new Map(), [fault])]);
  }

  const gates = gate.gate.inherits ? collectWithDependencies(state.plan, [gate], isBlocking) : [gate];
  const matchers = Array.from(gates, (one) =>
    compileEntryMatcher(root, outgoing.top, listFileEntries(one, state)),
  );
  const found = new Map<string, Subject>();

  for (const { name, object } of outgoing.blobs) {
    const absolute = childPath(outgoing.top, name);
    const path = relativePath(root, absolute);

    // The subject is the blob's id, so a secret that was removed again is never copied into the store.
    if (bound.found.has(pathToKey(path)) || matchers.some((matches) => matches(absolute)))
      found.set(toOutgoingKey(path, object), { digest: computeDigest(object), text: object, implied: true });
  }

  return found.size === 0 ? bound : SubjectSet.union([bound, new SubjectSet(found)]);
}

/** Whether a step that requires one of the operations runs `git push`. */
async function hasPushStep(state: RunState, operations: readonly string[], root: string): Promise<boolean> {
  for (const step of state.plan.byId.values()) {
    if (step.action?.kind !== "run" || !operations.includes(step.requires ?? "")) continue;

    const { runsGitPush } = await import("./effects/pushes.ts");
    if (await runsGitPush(step, createScope(state, step, undefined), root)) return true;
  }

  return false;
}

/** Whether a hook asks for one of the operations before a push. */
async function guardsPush({ guards }: Plan, operations: readonly string[]): Promise<boolean> {
  if (operations.includes("push")) return true;

  for (const { match } of guards.filter(({ operation }) => operations.includes(operation))) {
    if (match !== undefined && (match.includes("push") || (await compileCallMatcher(match))("git push")))
      return true;
  }

  return guards.some(
    ({ tool, match, operation }) =>
      match === undefined && tool.includes("Bash") && operations.includes(operation),
  );
}

/** An entry whose template has no value is left out. The files that it stands for now are bound anyway. */
function listFileEntries(gate: GateStep, state: RunState): FileEntry[] {
  return gate.gate.binds.filter(isFileEntry).flatMap((bind) => {
    try {
      return renderBinds([bind], createScope(state, gate, undefined)).filter(isFileEntry);
    } catch (error) {
      if (error instanceof MissingValueError) return [];
      throw error;
    }
  });
}
