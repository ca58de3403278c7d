import { describe } from "vitest";
import { computeDigest } from "../../../src/core/digest.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { type Scratch, test } from "../../support/project.ts";
import { noS3, useS3 } from "../../support/s3.ts";
import { filesHolding, reviewOf } from "./support.ts";

const postgres = usePostgres();
const s3 = useS3();

const workflow = {
  name: "w",
  steps: [
    { id: "print", run: "cat data/a.txt; seq 300000" },
    { id: "review", gate: { binds: ["data", "plain.txt"] } },
  ],
};
const files = { "proviso.yaml": workflow, "data/a.txt": "first hunter2\n", "plain.txt": "ordinary words\n" };

async function approve(project: Scratch): Promise<void> {
  await project.run("run");
  await project.run("approve", "review");
}

describe.concurrent.each([
  { name: "SQLite", skip: false, env: async () => ({}) },
  {
    name: "PostgreSQL",
    skip: noPostgres,
    env: async () => ({ PROVISO_DATABASE_URL: await postgres.database() }),
  },
  { name: "a bucket", skip: noS3, env: async () => ({ PROVISO_BLOB_URL: await s3.url() }) },
])("on $name", ({ name, skip, env }) => {
  test.skipIf(skip)(
    "redact removes every version of a file and a log, and audit says so",
    async ({ scratch, expect }) => {
      const project = scratch(files);
      Object.assign(project.env, await env());
      await approve(project);
      project.write({ "data/a.txt": "second hunter2\n" });
      await project.run("approve", "review");

      const redact = async (...more: string[]) =>
        (await project.run("redact", "data", "--log", "print", "--json", ...more)).json.removed;
      expect(await redact("--dry-run")).toHaveLength(3);
      expect(await redact()).toHaveLength(3);
      expect(await redact()).toEqual([]);

      expect(filesHolding(project, "hunter2")).toEqual([]);
      expect((await project.run("log", "print")).stdout).toContain("this log was redacted");
      expect((await project.run("status", "--json")).json.gates[0].state).toBe("satisfied");
      expect((await project.run("gc")).code).toBe(0);
      expect(await project.run("audit")).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("3 of them redacted"),
      });

      if (name !== "a bucket") return;
      const prefix = project.env.PROVISO_BLOB_URL?.split("/").at(-1);
      const listing = await (await (await s3.server()).fetch(`?list-type=2&prefix=${prefix}/`)).text();
      expect(listing.match(/<Key>[^<]*sha256/g)).toEqual([expect.any(String)]);
    },
  );
});

test.concurrent("only a person redacts, and only what a run names", async ({ scratch, expect }) => {
  const project = scratch(files);
  await approve(project);
  const codeOf = async (...args: Parameters<Scratch["run"]>) =>
    (await project.run("redact", "--json", ...args)).json.error?.code;

  expect(await codeOf("data", { env: { PROVISO_ACTOR: "agent:x" } })).toBe("ACTOR_NOT_PERMITTED");
  expect(await codeOf()).toBe("USAGE");
  expect(await codeOf("data", "dat")).toBe("CONTENT_NOT_FOUND");
  expect((await project.run("audit", "--json")).json.redacted).toBe(0);

  expect(await codeOf(computeDigest(files["plain.txt"]))).toBeUndefined();
  expect(filesHolding(project, "ordinary words")).toEqual([]);
});

test.concurrent("--sensitive finds a secret that was stored before it was known", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    ...files,
    "proviso.yaml": reviewOf(["data", "plain.txt"], { secrets: ["KEY"] }),
  });
  project.env.KEY = "something else";
  await approve(project);
  const redact = async (KEY: string) =>
    (await project.run("redact", "--sensitive", "--json", { env: { KEY } })).json;

  expect(await redact("")).toMatchObject({ removed: [], unset: ["KEY"] });
  expect(await redact("hunter2")).toMatchObject({ removed: [{ name: "data/a.txt" }], unset: [] });
  expect(filesHolding(project, "hunter2")).toEqual([]);
  expect(filesHolding(project, "ordinary words")).not.toEqual([]);
});

test.concurrent("redact says when the journal itself quotes a log", async ({ scratch, expect }) => {
  const project = scratch({ "proviso.yaml": { name: "w", steps: [{ id: "a", run: "echo said; false" }] } });
  await project.run("run");

  expect((await project.run("redact", "--log", "a")).stdout).toContain("still holds some of what a printed");
});

test.skipIf(noPostgres)("a store with redacted content can be copied", async ({ scratch, expect }) => {
  const project = scratch(files);
  await approve(project);
  await project.run("redact", "data/a.txt");
  project.env.PROVISO_DATABASE_URL = await postgres.database();

  expect((await project.run("store", "copy")).code).toBe(0);
  expect((await project.run("audit", "--json")).json).toMatchObject({ ok: true, redacted: 1 });
});

test.concurrent("no later check or approval stores redacted content again", async ({ scratch, expect }) => {
  const steps = [{ id: "tests", run: "true", gate: { binds: "data" } }, workflow.steps[1]];
  const project = scratch({ ...files, "proviso.yaml": { name: "w", steps } });
  await approve(project);
  await project.run("redact", "data");
  project.write({ "data/b.txt": "more\n" });
  await approve(project);

  expect(filesHolding(project, "hunter2")).toEqual([]);
  expect((await project.run("audit", "--json")).json).toMatchObject({ ok: true, redacted: 1 });
});
