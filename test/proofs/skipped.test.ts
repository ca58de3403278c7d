import { test } from "../support/project.ts";
import { approvers, files, Site } from "./site.ts";

test("a proof can rest on a skipped check, but is not made once that check is needed", async ({
  scratch,
  expect,
}) => {
  const steps = [
    { id: "tests", when: { changed: "site" }, run: "false", gate: { binds: ["site"] } },
    { id: "review", gate: { binds: ["deploy.sh"], depends_on: ["tests"], grants: ["deploy"], approvers } },
  ];
  const project = scratch({ ...files, "proviso.yaml": { name: "site", steps } });
  const site = await Site.in(project);
  await project.exec([
    "bash",
    "-ec",
    "git init -qb main; git add -A; git commit -qm base; git checkout -qb work",
  ]);
  await site.approved("lead");

  expect((await site.prove()).code).toBe(0);
  expect(await site.verdict()).toBe("0 valid");

  project.write({ "site/index.html": "changed" });
  await site.decide("approve", "lead");
  expect((await site.prove()).json.error.message).toContain("tests was skipped, but is needed now");
});
