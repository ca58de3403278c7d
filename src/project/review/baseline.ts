import type { Digest, Subjects } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { own } from "../../core/json.ts";
import { subjectsOf } from "../../journal/decisions.ts";
import { escapeGlob } from "../../subjects/escape.ts";
import type { Files } from "../../subjects/files.ts";
import { pathOfKey } from "../../subjects/keys.ts";
import { atRevision } from "../../subjects/revision.ts";
import type { GateStep } from "../../workflow/plan.ts";
import type { Selected } from "../select.ts";
import { surveyOf } from "../standings.ts";
import type { Workspace } from "../workspace.ts";
import type { ReviewView } from "./views.ts";

/** What a gate's subjects are compared with. Close it after use. */
export interface Baseline {
  readonly against: ReviewView["against"];
  subjects(): Promise<Subjects>;
  /** For a key that the gate binds now, where that is cheaper than `subjects`. */
  digestOf(key: string): Promise<Digest | undefined>;
  read(key: string, digest: Digest): Promise<AsyncIterable<Uint8Array> | undefined>;
  close(): void;
}

// A revision takes what git ignores from these. With none, an ignored file is new, and never "as in HEAD".
const noFiles: Files = {
  look: () => ({ expand: async () => ({ files: new Map(), missing: [] }), async *read() {} }),
  close() {},
};

/** A check's own result is no baseline, since nobody looked at the content then. */
export async function baselineOf(ws: Workspace, run: Selected, gate: GateStep): Promise<Baseline> {
  const last = run.state.decisions.get(gate.id);
  if (last && !last.event.check) return stored("decision", run, subjectsOf(last));

  try {
    return committed(ws, run, gate, await atRevision(ws.dir, "HEAD", noFiles));
  } catch (error) {
    if (error instanceof ProvisoError && error.code === "REVISION_NOT_FOUND")
      return stored("nothing", run, {});
    throw error;
  }
}

function stored(against: Baseline["against"], { store }: Selected, subjects: Subjects): Baseline {
  return {
    against,
    subjects: async () => subjects,
    digestOf: async (key) => own(subjects, key),
    read: (_, digest) => store.blobs.read(digest),
    close() {},
  };
}

function committed(ws: Workspace, run: Selected, gate: GateStep, files: Files): Baseline {
  const survey = surveyOf(ws, run, files);

  return {
    against: "head",

    async subjects() {
      const { subjects } = await survey.gate(gate);

      return Object.fromEntries(Object.entries(subjects).filter(([key]) => pathOfKey(key) !== undefined));
    },

    async digestOf(key) {
      const path = pathOfKey(key);
      if (path === undefined) return undefined;

      return (await survey.look.expand([{ kind: "path", text: escapeGlob(path) }])).files.get(path)?.digest;
    },

    read: async (key) => survey.look.read(pathOfKey(key) ?? key),
    close: () => files.close(),
  };
}
