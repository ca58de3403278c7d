// Chooses what the review page compares a gate's subjects with.

import { computeDigest, type Digest, type Subjects } from "../../../core/digest.ts";
import { getOwn } from "../../../core/json.ts";
import { isAttributeKey } from "../../../gates/drift.ts";
import type { SubjectSet } from "../../../gates/subject-set.ts";
import { getDecisionSubjects } from "../../../journal/decisions.ts";
import { findDecisionInForce } from "../../../rules/decision-in-force.ts";
import type { ProjectFiles } from "../../../subjects/files.ts";
import { escapeGlob } from "../../../subjects/glob/escape.ts";
import { readBytes } from "../../../subjects/kept-content.ts";
import { keyToPath } from "../../../subjects/keys.ts";
import type { GateStep } from "../../../workflow/plan.ts";
import { createSubjectResolver } from "../../runs/evaluate-gates.ts";
import { getRunWorkspace } from "../../runs/runner.ts";
import type { SelectedRun } from "../../runs/select.ts";
import type { Workspace } from "../../workspace.ts";
import { findCommitted, openDecidedContent } from "./decided-content.ts";
import type { SubjectVersion } from "./remote-content.ts";
import type { ReviewView } from "./views.ts";

/** What a gate's subjects are compared with. Close it after use. */
export interface Baseline {
  readonly against: ReviewView["against"];
  subjects(): Promise<Subjects>;
  /** The digest for one key that the gate binds now. It can be cheaper than `subjects`. */
  findDigest(key: string): Promise<Digest | undefined>;
  read(key: string, digest: Digest, largest: number): Promise<SubjectVersion | undefined>;
  close(): void | Promise<void>;
}

/**
 * Uses the last decision, or else git's HEAD. A check's result is no baseline, because no person saw the
 * content.
 */
export async function openBaseline(
  ws: Workspace,
  run: SelectedRun,
  gate: GateStep,
  bound: SubjectSet,
): Promise<Baseline> {
  const last = findDecisionInForce(run, gate, bound);
  if (last && !last.event.check)
    return {
      ...createFixedBaseline("decision", getDecisionSubjects(last)),
      ...openDecidedContent(ws, run, last, "remote"),
    };

  const head = await findCommitted(getRunWorkspace(ws, run).dir, "HEAD");

  return head
    ? createCommitBaseline(ws, run, gate, head)
    : { ...createFixedBaseline("nothing", {}), read: async () => undefined, close() {} };
}

function createFixedBaseline(
  against: Baseline["against"],
  subjects: Subjects,
): Omit<Baseline, "read" | "close"> {
  return { against, subjects: async () => subjects, findDigest: async (key) => getOwn(subjects, key) };
}

function createCommitBaseline(
  ws: Workspace,
  run: SelectedRun,
  gate: GateStep,
  files: ProjectFiles,
): Baseline {
  const resolver = createSubjectResolver(ws, run, files);

  return {
    against: "head",

    async subjects() {
      const { subjects } = await resolver.gate(gate);

      return Object.fromEntries(
        Object.entries(subjects).filter(([key]) => keyToPath(key) !== undefined || isAttributeKey(key)),
      );
    },

    async findDigest(key) {
      const path = keyToPath(key);
      if (path === undefined) return undefined;

      return (await resolver.snapshot.expand([{ kind: "path", text: escapeGlob(path) }])).files.get(path)
        ?.digest;
    },

    async read(key, digest, largest) {
      const path = keyToPath(key);
      const bytes =
        path === undefined
          ? Buffer.from((await resolver.gate(gate)).found.get(key)?.text ?? "")
          : await readBytes(resolver.snapshot.read(path), largest);

      return {
        digest,
        snapshot: resolver.snapshot,
        bytes: bytes && computeDigest(bytes) === digest ? bytes : undefined,
      };
    },

    close: () => files.close(),
  };
}
