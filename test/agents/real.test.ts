import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { join, resolve } from "node:path";
import { describe } from "vitest";
import { startResponsesServer } from "./responses-server.ts";
import { ask, test, workflow } from "./support.ts";

const folder = process.env.PROVISO_TEST_REAL_AGENTS;
const inside = process.env.PROVISO_TEST_ISOLATED === "1";
const program = (name) => [join(resolve(folder ?? "."), "node_modules/.bin", name)];
const price = { input: "1", output: "10", cache_read: "0.1" };
const env = { KEY: "test-key", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_MAX_RETRIES: "0" };

// The real programs call home, so they run only where there is no network but loopback.
test.skipIf(inside)(
  "the real programs pass, in a network namespace",
  { timeout: 600_000 },
  ({ skip, expect }) => {
    skip(!folder, "Set PROVISO_TEST_REAL_AGENTS to a folder with Claude Code and Codex installed from npm.");

    const unshare = process.getuid() === 0 ? ["-n"] : ["-rn"];
    const script = 'ip link set lo up && exec "$@"';
    const vitest = ["node_modules/.bin/vitest", "run", "--maxConcurrency=2", import.meta.filename];
    const { status, stdout, stderr } = spawnSync(
      "unshare",
      [...unshare, "sh", "-c", script, "sh", ...vitest],
      {
        cwd: join(import.meta.dirname, "../.."),
        env: { ...process.env, PROVISO_TEST_ISOLATED: "1", NO_COLOR: "1" },
        encoding: "utf8",
      },
    );

    expect(status, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/Tests +\d\d passed/);
  },
);

if (inside && Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("There is more than loopback.");

describe.runIf(inside).concurrent("Claude Code", () => {
  const claude = (server, more = {}) => ({
    use: "claude-code",
    command: program("claude"),
    model: "claude-sonnet-4-5",
    base_url: server.origin,
    api_key_env: "KEY",
    ...more,
  });
  const write = (project) => ({
    calls: [{ name: "Write", arguments: { file_path: project.path("made.txt"), content: "made" } }],
  });

  test("edits, replies and tells its cost", async ({ scratch, models, expect }) => {
    const project = scratch();
    const server = await models([write(project), "Done."]);
    const { seen } = await ask(project.write(workflow(claude(server))), env);

    expect(seen).toMatchObject({
      output: "Done.",
      usage: { basis: "estimated", cost: "0.0012", currency: "USD", input_tokens: 200, output_tokens: 40 },
    });
    expect(project.read("made.txt")).toBe("made");
    expect((await project.run("log")).stdout).toContain("> Write");
    expect(JSON.stringify(server.requests[0].body.messages)).toContain("--help me");
    expect(server.requests[0].headers["x-api-key"]).toBe("test-key");
  });

  test("writes nothing under permissions: read", async ({ scratch, models, expect }) => {
    const project = scratch({ ".claude/settings.json": '{"permissions":{"allow":["Write"]}}' });
    const server = await models([write(project), "I could not."]);
    const { seen } = await ask(project.write(workflow(claude(server, { permissions: "read", price }))), env);

    expect(seen).toMatchObject({ output: "I could not.", usage: { basis: "exact", cost: "0.0006" } });
    expect(project.exists("made.txt")).toBe(false);
  });

  test("gives structured output", async ({ scratch, models, expect }) => {
    const server = await models([{ calls: [{ name: "StructuredOutput", arguments: { n: 1 } }] }, "Done."]);
    const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
    const project = scratch(workflow(claude(server, { permissions: "read" }), { schema }));

    expect((await ask(project, env)).seen.output).toEqual({ n: 1 });
  });

  test("stops one call past its budget, and the true cost is charged", async ({
    scratch,
    models,
    expect,
  }) => {
    const project = scratch();
    const server = await models([{ ...write(project), usage: { input: 100_000, output: 0 } }]);
    const { seen, charge } = await ask(project.write(workflow(claude(server))), env);

    expect(seen.fault).toMatch(/budget/i);
    expect(charge.cost).toBe("0.60");
  });

  test.for([{ status: 400 }, { text: "No.", finish: "refusal" }, { text: "Half", finish: "length" }])(
    "fails on %j",
    async (reply, { scratch, models, expect }) => {
      const project = scratch(workflow(claude(await models([reply]))));
      const { code, seen } = await ask(project, env);

      expect([code, seen.kind, project.exists("reply.txt")]).toEqual([1, "complete", false]);
    },
  );

  test("does not start when nobody is logged in", async ({ scratch, expect }) => {
    const project = scratch(workflow({ use: "claude-code", command: program("claude") }));
    await project.run("run", "--choose", "ask=it", { env });
    const seen = (await project.events()).find(({ type }) => type === "observation");

    expect(seen).toMatchObject({ kind: "no_start", reason: expect.stringMatching(/log/i) });
  });

  test("is ended by the timeout", async ({ scratch, models, expect }) => {
    const project = scratch(workflow(claude(await models([{ connection: "hang" }])), {}, { timeout: "4s" }));
    const { seen, charge } = await ask(project, env);

    expect([seen.cause, charge.cost]).toEqual(["timeout", null]);
  });
});

describe.runIf(inside).concurrent("Codex", () => {
  async function askCodex({ scratch, onTestFinished }, script, more = {}, step = {}) {
    const server = await startResponsesServer(script);
    onTestFinished(server.close);

    const agent = { use: "codex", command: program("codex"), model: "gpt-5", base_url: server.url };
    const project = scratch(workflow({ ...agent, api_key_env: "KEY", ...more }, {}, step));

    return { project, server, ...(await ask(project, env)) };
  }

  test("replies, and its tokens are priced", async ({ scratch, onTestFinished, expect }) => {
    const { seen, server } = await askCodex({ scratch, onTestFinished }, [{ text: "Done." }], { price });

    expect(seen).toMatchObject({
      output: "Done.",
      usage: { basis: "exact", cost: "0.000264", input_tokens: 100, output_tokens: 20 },
    });
    expect(JSON.stringify(server.requests[0].body.input)).toContain("--help me");
    expect(server.requests[0].headers.authorization).toBe("Bearer test-key");
  });

  test.for([
    ["read", false],
    ["edit", true],
    ["full", true],
  ])(
    "under permissions: %s, a command's write is %s",
    async ([permissions, made], { scratch, onTestFinished, expect }) => {
      const script = [
        { call: { name: "exec_command", with: { cmd: "echo made > made.txt" } } },
        { text: "Done." },
      ];
      const { seen, project, server } = await askCodex({ scratch, onTestFinished }, script, { permissions });

      expect(seen).toMatchObject({ output: "Done.", usage: { basis: "estimated", input_tokens: 200 } });
      expect(project.exists("made.txt"), JSON.stringify(server.requests[1].body.input.at(-1))).toBe(made);
    },
  );

  test("fails with its turn, at an unknown cost", async ({ scratch, onTestFinished, expect }) => {
    const { seen, charge } = await askCodex({ scratch, onTestFinished }, [{ status: 400 }]);

    expect(seen.fault).toContain("No such model.");
    expect(charge.cost).toBeNull();
  });

  test("is ended by the timeout", async ({ scratch, onTestFinished, expect }) => {
    const { seen, charge } = await askCodex(
      { scratch, onTestFinished },
      [{ hang: true }],
      {},
      { timeout: "4s" },
    );

    expect([seen.cause, charge.cost]).toEqual(["timeout", null]);
  });
});
