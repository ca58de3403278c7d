import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "../support/project.ts";
import { files, Site } from "./site.ts";

test.concurrent("a proof lists files only, and is refused once a mode or a link changes", async ({
  scratch,
  expect,
}) => {
  const project = scratch({ ...files, "site/twin.html": "hello" });
  symlinkSync("index.html", project.path("site/home.html"));
  const site = await Site.in(project);
  await site.approved("lead");

  expect((await site.prove()).json.subjects).toBe(4);
  expect(await site.verdict()).toBe("0 valid");

  chmodSync(project.path("deploy.sh"), 0o644);
  await project.exec(["ln", "-sf", "twin.html", "site/home.html"]);

  expect(await site.verdict()).toBe(
    "1 PROOF_FILES_DIFFER The files are not those that were approved at review: deploy.sh changed, site/home.html changed.",
  );
});

test.concurrent("a proof of format 1, which covers no mode or link, holds until content changes", async ({
  scratch,
  expect,
}) => {
  const fixture = join(import.meta.dirname, "../fixtures/proofs/format-1");
  const check = () =>
    project.run("check-proof", `${fixture}.dsse`, "--signers", `${fixture}.signers`, "--json");
  const project = scratch({ "deploy.sh": "#!/bin/sh\n", "site/index.html": "hello" });
  symlinkSync("index.html", project.path("site/home.html"));

  expect((await check()).json).toMatchObject({ valid: true, gate: "tests", subjects: 3 });

  project.write({ "deploy.sh": "#!/bin/sh\nexit 1\n" });
  expect((await check()).json.reason).toMatch(/: deploy.sh changed\.$/);
});
