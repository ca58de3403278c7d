import { describe } from "vitest";
import { test, until } from "../support/project.ts";
import { approved, codeOf, pages, queries, reviewed, wiki } from "./projects.ts";

const files = { ...pages, ...reviewed({ north: wiki("north", "org-tenant", "third-party-model") }) };
const agent = { env: { PROVISO_ACTOR: "agent:bot" } };
const consent = (project, ...args) => project.run("context", "consent", ...args);

describe.concurrent("consent", () => {
  test("is needed for every scope before any query is sent", async ({ scratch, expect }) => {
    const project = scratch(files);
    expect(await codeOf(project, "run")).toBe(1);

    await consent(project, "north", "--scope", "org-tenant");
    expect(await project.run("context", "query", "hours")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("third-party-model"),
    });
    expect(queries(project, "north")).toBe(0);

    expect((await consent(project, "north")).stdout).toContain("third-party-model: to a third party's model");
    expect(await codeOf(project, "resume")).toBe(3);
    expect((await consent(project, "--json")).json.receipts).toMatchObject([
      { provider_id: "north", scope: "org-tenant", grantor: { kind: "human", id: "tester" }, expired: false },
      { provider_id: "north", scope: "third-party-model", provider_name: "north", provider_version: "1.0" },
    ]);
    expect(await codeOf(project, "audit")).toBe(0);
  });

  test("is given only by a person, revoked by anyone, and then nothing is sent", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(files);
    expect((await consent(project, "north", "--json", agent)).json.error.code).toBe("ACTOR_NOT_PERMITTED");
    expect(project.exists("north.log")).toBe(false);

    await consent(project, "north");
    await approved(project);
    expect((await consent(project, "north", "--revoke", "--json", agent)).json).toEqual({ receipts: [] });

    project.remove("north.log");
    expect(await codeOf(project, "authorize", "publish")).toBe(1);
    expect(await codeOf(project, "resume")).toBe(3);
    expect(project.lines("north.log").filter((type) => type !== "handshake")).toEqual([]);

    await consent(project, "north");
    expect(await codeOf(project, "resume")).toBe(0);
    expect(await codeOf(project, "audit")).toBe(0);
  });

  test("that is revoked while a run is under way stops its next query", async ({ scratch, expect }) => {
    const steps = [
      { id: "first", retrieve: { goal: "hours" } },
      { id: "revoke", run: "proviso context consent north --revoke" },
      { id: "second", retrieve: { goal: "prices" } },
    ];
    const project = scratch({ ...files, "proviso.yaml": { ...files["proviso.yaml"], steps } });
    await consent(project, "north");

    expect((await project.run("run", "--json")).json.steps.map(({ status }) => status)).toEqual([
      "passed",
      "passed",
      "failed",
    ]);
    expect(queries(project, "north")).toBe(1);
  });

  test("lapses, and does not follow the name to another command", async ({ scratch, expect }) => {
    const project = scratch(files);
    await consent(project, "north", "--for", "1ms");
    await until(async () => (await consent(project, "--json")).json.receipts.every(({ expired }) => expired));
    expect(await codeOf(project, "context", "query", "hours")).toBe(1);

    await consent(project, "north", "--for", "1d");
    expect(await codeOf(project, "context", "query", "hours")).toBe(0);

    project.write(reviewed({ north: wiki("south", "org-tenant", "third-party-model") }));
    expect(await codeOf(project, "context", "query", "hours")).toBe(1);
    expect(queries(project, "south")).toBe(0);
  });

  test("is not recorded on a mistake", async ({ scratch, expect }) => {
    const project = scratch({ ...files, "north.down": "" });
    const mistakes = [
      [["nort"], "PROVIDER_NOT_FOUND"],
      [["north"], "PROVIDER_FAILED"],
      [["north", "--for", "soon"], "USAGE"],
      [["north", "--revoke"], "CONSENT_NOT_FOUND"],
      [["--revoke"], "USAGE"],
    ];

    for (const [args, code] of mistakes)
      expect((await consent(project, ...args, "--json")).json.error.code).toBe(code);
    expect(project.exists(".proviso")).toBe(false);
  });
});
