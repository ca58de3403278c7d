import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { test } from "../support/project.ts";

test("an approval of many files lapses with one byte, and holds again once it is put back", async ({
  scratch,
}) => {
  const project = scratch({
    ...Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`src/${n}.ts`, "one"])),
    "proviso.yaml": { name: "many", steps: [{ id: "review", gate: { binds: ["src"], grants: ["ship"] } }] },
  });

  async function authorizedWith(text) {
    writeFileSync(join(project.dir, "src/7.ts"), text);
    utimesSync(join(project.dir, "src/7.ts"), 1000, 1000);
    await sleep(60);

    // The second is answered from the digest cache.
    return [(await project.run("authorize", "ship")).code, (await project.run("authorize", "ship")).code];
  }

  await project.run("run");
  await project.run("approve", "review");

  expect(await authorizedWith("two")).toEqual([1, 1]);
  expect(await authorizedWith("one")).toEqual([0, 0]);
});
