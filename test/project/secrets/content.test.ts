import { symlinkSync } from "node:fs";
import { computeDigest } from "../../../src/core/digest.ts";
import { type Scratch, test } from "../../support/project.ts";
import { runsOf } from "../../support/served-runs.ts";
import { Server } from "../../support/server.ts";
import { commitAll, filesHolding, reviewOf, token } from "./support.ts";

const files = {
  ".env": "PASSWORD=hunter2\n",
  "../outside.txt": "outside hunter2\n",
  "config.js": `const token = "${token}";\n`,
  "plain.txt": "ordinary words\n",
};

function withLinks(project: Scratch): Scratch {
  symlinkSync("../outside.txt", project.path("notes.txt"));
  symlinkSync(".env", project.path("settings.txt"));

  return project;
}

/** All that the server gives about each subject of the gate. */
async function readRemotely(server: Server, run: string): Promise<string> {
  const get = (route: string, query = {}) =>
    runsOf(server, server.token).get(`/${run}/gates/review/${route}?${new URLSearchParams(query)}`);
  const replies = [await get("diff")];

  for (const { change, ...named } of (await get("review")).json.subjects) {
    replies.push(await get("patch", named));
    if (named.after) replies.push(await get("content", { key: named.key, digest: named.after }));
  }

  return replies.map(({ text }) => text).join("\n");
}

test.concurrent("only the digest is kept of a credential, a token and a file outside the project", async ({
  scratch,
  expect,
}) => {
  const project = withLinks(scratch({ ...files, "proviso.yaml": reviewOf("**") }));
  await project.run("run");
  await project.run("approve", "review");

  expect(filesHolding(project, "ordinary words")).not.toEqual([]);
  expect(filesHolding(project, "hunter2")).toEqual([]);
  expect((await project.run("audit")).code).toBe(0);

  project.write({ ".env": "PASSWORD=other\n" });
  expect((await project.run("status", "--json")).json.gates[0].state).toBe("stale");
  expect((await project.run("diff", "review")).stdout).toContain("PASSWORD=other");
});

test.concurrent("a remote reader sees neither side of such a file", async ({ scratch, expect }) => {
  const project = withLinks(scratch({ ...files, "proviso.yaml": reviewOf("**") }));
  await commitAll(project);
  const server = await Server.start(project);
  const { run } = (await project.run("run", "--json")).json;
  const query = new URLSearchParams({ key: ".env", digest: computeDigest(files[".env"]) });

  const refused = await runsOf(server, server.token).get(`/${run}/gates/review/content?${query}`);
  expect([refused.status, refused.json.code]).toEqual([403, "CONTENT_WITHHELD"]);
  const first = await readRemotely(server, run);
  expect(first).toContain("ordinary words");
  expect(first).not.toContain("hunter2");

  await project.run("approve", "review");
  project.remove("notes.txt");
  project.write({ "config.js": "clean\n", "plain.txt": "other words\n" });
  const second = await readRemotely(server, run);
  expect(second).toContain("-ordinary words");
  expect(second).not.toContain("hunter2");
});

test.concurrent("a server that lacks a declared secret shows no file, and names the variable", async ({
  scratch,
  expect,
}) => {
  const project = scratch({ "a.txt": "hunter2\n", "proviso.yaml": reviewOf("a.txt", { secrets: ["KEY"] }) });
  const server = await Server.start(project);

  const shown = await readRemotely(server, (await project.run("run", "--json")).json.run);
  expect(shown).toContain("started with KEY set");
  expect(shown).not.toContain("hunter2");
});

test.concurrent("the files provider neither serves nor indexes such a file", async ({ scratch, expect }) => {
  const providers = { all: { files: ["**", "!proviso.yaml"] } };
  const project = withLinks(scratch({ ...files, "proviso.yaml": reviewOf("plain.txt", { providers }) }));
  await project.run("run");

  const { stdout } = await project.run("context", "query", "ordinary password outside token");
  expect(stdout).toContain("ordinary words");
  expect(stdout).not.toContain("hunter2");
  expect(filesHolding(project, "hunter")).toEqual([]);
});

test.concurrent("an approver who lacks a secret stores no file, and diff reads git", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    "a.txt": "key hunter2\n",
    "b.txt": "old\n",
    "proviso.yaml": reviewOf("*.txt", { secrets: ["KEY"] }),
  });
  await commitAll(project);
  await project.run("run", { env: { KEY: "hunter2" } });
  await project.run("approve", "review");
  project.write({ "b.txt": "new\n" });

  expect(filesHolding(project, "hunter2")).toEqual([]);
  expect((await project.run("diff", "review", "--json")).json.changes[0].patch).toContain("-old\n+new");
  expect((await project.run("audit")).code).toBe(0);
});
