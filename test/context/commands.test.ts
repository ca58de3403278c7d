import { describe } from "vitest";
import { test, until } from "../support/project.ts";
import { readReference } from "../support/reference.ts";
import { approved, codeOf, documents, edit, pages, reviewed, wiki } from "./projects.ts";

const files = { ...pages, ...reviewed({ north: wiki("north"), south: wiki("south") }) };
const agent = { env: { PROVISO_ACTOR: "agent:bot" } };

describe.concurrent("context query", () => {
  test("prints the composed text, and fails only if no provider answers", async ({ scratch, expect }) => {
    const project = scratch({ ...files, "north.down": "" });

    expect(await project.run("context", "query", "parking")).toMatchObject({
      code: 0,
      stdout:
        '<frame provider="south" id="parking" kind="doc" cite="south page parking">\nBehind the shop.\n</frame>\n',
      stderr: expect.stringContaining("north"),
    });
    expect(
      (await project.run("--json", "context", "query", "parking", "--max-tokens", "100")).json,
    ).toMatchObject({
      frames: [{ provider_id: "south", frame_id: "parking", token_cost: 4 }],
      ok: true,
      usage: { budget_requested: 100, budget_consumed: 4 },
    });
    expect(await project.run("context", "query", "parking", "--from", "north", "--json")).toMatchObject({
      code: 1,
      json: { ok: false, failed: ["north"] },
    });
    expect(await codeOf(project, "context", "query", "parking", "--from", "east")).toBe(2);
    expect(await codeOf(project, "context", "query", "parking", "--max-tokens", "250001")).toBe(2);

    project.write({ "south.json": "{}" });
    expect(await project.run("context", "query", "parking")).toMatchObject({ code: 0, stdout: "" });
  });

  test("starts nothing for an agent from a plan that no one authorized", async ({ scratch, expect }) => {
    const project = scratch(files);
    expect(await codeOf(project, "context", "query", "hours", agent)).toBe(0);

    await project.run("run");
    expect(await codeOf(project, "context", "query", "hours", agent)).toBe(0);

    project.write(reviewed({ north: { command: ["touch", "started"] } }));
    expect((await project.run("context", "query", "hours", "--json", agent)).json.error.code).toBe(
      "PLAN_NOT_AUTHORIZED",
    );
    expect(project.exists("started")).toBe(false);
  });
});

describe.concurrent("context verify", () => {
  test("puts each held frame in retained or dropped", async ({ scratch, expect }) => {
    const project = await approved(scratch(files));
    expect(await codeOf(project, "context", "verify")).toBe(0);

    edit(project, "north.json", "Ten", "Six");
    project.write({ "south.down": "" });

    expect(await project.run("context", "verify", "background", "--json")).toMatchObject({
      code: 1,
      json: {
        retained: [
          { provider_id: "north", frame_id: "hours", content_digest: expect.stringMatching(/^sha256:/) },
        ],
        dropped: [
          { frame: { frame_id: "prices" }, reason: "Stale", explanation: "north page prices changed" },
          { frame: { frame_id: "parking" }, reason: "VerifyFailed" },
        ],
      },
    });
    expect(await codeOf(project, "context", "verify", "review")).toBe(2);
  });

  test("does not pass on no frames, nor start the providers of a revoked plan", async ({
    scratch,
    expect,
  }) => {
    const project = scratch({ ...files, "north.json": "{}", "south.json": "{}" });
    const error = async () => (await project.run("context", "verify", "--json")).json.error.code;

    await project.run("run");
    expect(await error()).toBe("CONTEXT_NOT_HELD");

    await project.run("revoke");
    expect(await error()).toBe("PLAN_REVOKED");
  });

  test("spells out control characters in a provider's labels", async ({ scratch, expect }) => {
    const project = await approved(
      scratch({ ...files, "south.json": JSON.stringify({ "a\x1b[2J": "text" }) }),
    );
    project.write({ "south.json": "{}" });

    for (const command of [["context", "verify"], ["why", "review"], ["diff", "review"], ["status"]]) {
      expect((await project.run(...command)).stdout).not.toContain("\x1b");
    }
    expect((await project.run("context", "verify")).stdout).toContain("south page a<ESC>[2J is gone");
  });
});

describe.concurrent("context serve", () => {
  test("is a provider on stdio, with no project of its own", async ({ scratch, expect }) => {
    const source = scratch(documents);
    const project = scratch(
      reviewed({ far: { command: ["proviso", "-C", source.dir, "context", "serve", "docs", "!docs/s*"] } }),
    );
    const { stdout } = await project.run("context", "query", "returned bicycle");

    expect(stdout).toContain('cite="docs/refunds.md lines 14-15"');
    expect(stdout).not.toContain("shipping.md");
    expect(source.exists(".proviso")).toBe(false);
  });

  test("is a provider on a port, for those who have its token", async ({ scratch, expect }) => {
    const token = { env: { PROVISO_CONTEXT_TOKEN: "open-sesame" } };
    const source = scratch(documents);
    const server = source.start("context", "serve", "docs", "--port", "0", token);
    const [url, port] = await until(() => /http:\/\/127\.0\.0\.1:(\d+)/.exec(server.output()));
    const project = scratch(reviewed({ far: { url, token_env: "PROVISO_CONTEXT_TOKEN" } }));

    expect(await codeOf(project, "context", "query", "refund", token)).toBe(1);
    await project.run("context", "consent", "far", token);
    expect((await project.run("context", "query", "refund", token)).stdout).toContain("30 days");
    expect(await codeOf(project, "context", "check", "--url", url)).toBe(1);
    expect(await project.run("context", "check", "--url", url, token)).toMatchObject({ code: 0 });
    expect((await source.run("context", "serve", "docs", "--port", port, "--json")).json.error.code).toBe(
      "SERVE_FAILED",
    );

    server.child.kill("SIGTERM");
    expect((await server.done).code).toBe(0);
  });
});

test("each context command has examples, and the manual names its flags", async ({ scratch, expect }) => {
  const manual = readReference("cli");
  const project = scratch();

  for (const name of ["query", "verify", "consent", "serve", "check"]) {
    const { stdout } = await project.run("context", name, "--help");

    expect(stdout).toContain(`\n  proviso context ${name}`);
    for (const word of [`\`context ${name}`, ...stdout.match(/--[a-z-]+/g)]) expect(manual).toContain(word);
  }

  expect((await project.run("context", "query")).stderr).toContain("proviso context query --help");
  expect(await codeOf(project, "context")).toBe(2);
});
