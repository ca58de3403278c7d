import type { Subjects } from "../core/digest.ts";
import { own } from "../core/json.ts";
import { emptyProject } from "../journal/project.ts";
import type { RunState } from "../journal/state.ts";
import { Bound } from "../subjects/bound.ts";
import { listOnDisk, nodeOnDisk, readOnDisk, realRoot } from "../subjects/disk.ts";
import type { FileDigest, Look } from "../subjects/files.ts";
import { listTracked, topOf } from "../subjects/git-listing.ts";
import { hashFile } from "../subjects/hash-file.ts";
import { lookAt } from "../subjects/look.ts";
import { memoized } from "../subjects/memo.ts";
import { Survey } from "../subjects/survey.ts";
import type { Fault } from "../subjects/tree.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";

/** Reads every byte. A digest cache in the folder could say whatever its owner likes. */
export function uncachedLook(dir: string): Look {
  const root = realRoot(dir);
  const top = memoized(topOf);
  const hashed = memoized(hashFile);

  return lookAt({
    root,
    node: memoized((path) => nodeOnDisk(path)),
    list: memoized(listOnDisk),
    read: readOnDisk,

    async digest(paths) {
      const digests: (FileDigest | Fault)[] = [];

      for (const path of paths) {
        const result = await hashed(path);
        digests.push("reason" in result ? result : result.file);
      }

      return digests;
    },

    tracked: memoized(async (scope: "project" | "repository") => {
      const folder = scope === "project" ? root : await top(root);
      return typeof folder === "string" ? listTracked(top(root), folder) : folder;
    }),
  });
}

/** Whether only a provider, or the project's store, can say what this subject is now. */
export function isOutOfSight(plan: Plan, key: string): boolean {
  if (key.startsWith("context:")) return true;

  return key.startsWith("budget:") && plan.budgets.get(key.slice("budget:".length))?.scope !== "run";
}

/** What a gate binds. Subjects that are out of sight are carried over from `recorded`, and must be reported. */
export type OfflineSurvey = (gate: GateStep, recorded: Subjects) => Promise<Bound>;

export function offlineSurvey(state: RunState, look: Look): OfflineSurvey {
  const survey = new Survey(state, look, emptyProject(), async (frames) =>
    frames.map(() => ({ valid: true })),
  );

  return async (gate, recorded) => {
    const bound = await survey.gate(gate);
    const found = new Map(bound.found);

    for (const key of found.keys()) {
      const digest = isOutOfSight(state.plan, key) ? own(recorded, key) : undefined;
      if (digest !== undefined) found.set(key, { digest });
    }

    return new Bound(found, bound.missing);
  };
}
