import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, medians } from "./measure.ts";
import { execute, letFilesAge, proviso, scratch, workflow } from "./scratch.ts";

/** A gate's first look at 1 GB, with no digest cache. Both sides read from the system's page cache. */
export async function digest(): Promise<Comparison[]> {
  const dir = scratch(workflow([{ id: "review", gate: { binds: ["data"] } }]));

  for (let n = 0; n < 20_000; n++) {
    const folder = join(dir, `data/part${Math.floor(n / 100)}`);

    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${n}.bin`), randomBytes(50_000));
  }

  await letFilesAge();
  proviso(dir, ["run"], 3);

  const { ms, peer } = medians(3, {
    ms() {
      rmSync(join(dir, ".proviso/digests"));
      return proviso(dir, ["status"]);
    },
    peer: () => execute(dir, ["sh", "-ec", "find data -type f -print0 | xargs -0 -P 2 -n 1000 sha256sum"]).ms,
  });
  rmSync(dir, { recursive: true });

  return [
    {
      what: "first digest, 1 GB in 20,000 files",
      ms,
      baseline: "sha256sum on two cores",
      baselineMs: peer,
      limit: 1,
    },
  ];
}
