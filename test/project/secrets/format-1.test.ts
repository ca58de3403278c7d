import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { names } from "../../released/story.ts";
import { test } from "../../support/project.ts";
import { runsOf } from "../../support/served-runs.ts";
import { Server } from "../../support/server.ts";

const stored = join(import.meta.dirname, "../../fixtures/stores/sqlite-1.1/project");

test("a file that format 1 stored is not shown remotely, and --sensitive removes it", async ({
  scratch,
  expect,
}) => {
  const project = scratch({ "../notes.md": "outside\n" });
  Object.assign(project.env, names);
  cpSync(stored, project.dir, { recursive: true });
  project.remove("notes.md");

  const local = (await project.run("diff", "review", "--json")).json;
  const server = await Server.start(project);
  const remote = await runsOf(server, server.token).get(`/${local.run}/gates/review/diff`);
  expect(JSON.stringify(local)).toContain("exports to CSV");
  expect([remote.status, remote.text.includes("exports to CSV")]).toEqual([200, false]);

  symlinkSync("../notes.md", project.path("notes.md"));
  expect((await project.run("redact", "--sensitive", "--json")).json.removed).toMatchObject([
    { name: "notes.md" },
  ]);
  expect((await project.run("audit", "--json")).json).toMatchObject({ ok: true, redacted: 1 });
});
