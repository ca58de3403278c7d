import { type Comparison, medians } from "./measure.ts";
import { letFilesAge, nodeStartUp, proviso, scratch, sources, workflow } from "./scratch.ts";

/** What a hook pays on every use. */
export async function authorize(): Promise<Comparison[]> {
  const dir = scratch({
    ...sources(50),
    "notes.md": "Version 1 is out.\n",
    ...workflow([
      { id: "tests", run: "true", gate: { binds: ["src/**"] } },
      { id: "review", gate: { binds: ["notes.md"], depends_on: ["tests"], grants: ["publish"] } },
      { id: "publish", requires: "publish", run: "true" },
    ]),
  });
  await letFilesAge();
  proviso(dir, ["run"], 3);
  proviso(dir, ["approve", "review"]);

  const { ms, node } = medians(21, { ms: () => proviso(dir, ["authorize", "publish"]), node: nodeStartUp });

  return [{ what: "authorize, 50 files", ms, baseline: "node -e 0", baselineMs: node, limit: 4 }];
}
