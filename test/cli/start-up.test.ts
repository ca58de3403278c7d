import { expect } from "vitest";
import { cli, test } from "../support/project.ts";

const env = { NODE_DEBUG: "esm,module" };

function chunksIn(log: string) {
  return Array.from(log.matchAll(/\/dist\/([a-z]+)-[\w-]{8}\.c?js/g), ([, name]) => name);
}

test("a run without cards loads no card code, and status no parser", async ({ scratch }) => {
  const project = scratch({ "proviso.yaml": { name: "plain", steps: [{ id: "one", run: "true" }] } });
  const run = chunksIn((await project.run("run", { env })).stderr);
  const status = chunksIn((await project.run("status", { env })).stderr);

  expect(run).toEqual(expect.arrayContaining(["commands", "shapes"]));
  expect(run).not.toContain("cards");
  expect(status).toContain("status");
  expect(status).not.toContain("commands");
  expect(status).not.toContain("shapes");
});

test("audit loads no parser of workflows or cards", async ({ scratch }) => {
  const project = scratch({ "proviso.yaml": { name: "plain", steps: [{ id: "one", run: "true" }] } });
  await project.run("run");

  const audit = chunksIn((await project.run("audit", { env })).stderr);

  expect(audit).toContain("commands");
  expect(audit).not.toContain("shapes");
});

test("verify loads neither the store and the gates nor the other commands", async ({ scratch }) => {
  const check = { kind: "assert", path: "inputs.n", operator: "equals", expected: 1 };
  const project = scratch({
    "card.yaml": {
      apiVersion: "proviso/v1",
      kind: "Verifier",
      metadata: { name: "one", version: "1.0.0" },
      spec: { inputs: { n: { type: "json" } }, requirements: [{ id: "one", statement: "It is 1", check }] },
    },
    "cases.jsonl": '{"n": 1}\n',
  });
  const { code, stderr } = await project.run("verify", "card.yaml", "--dataset", "cases.jsonl", { env });

  expect([code, chunksIn(stderr).includes("cards")]).toEqual([0, true]);
  expect(chunksIn(stderr).filter((name) => ["authorize", "commands"].includes(name))).toEqual([]);
});

test("the guard judges a call without the other commands", async ({ scratch }) => {
  const project = scratch({
    "proviso.yaml": {
      name: "guarded",
      guards: [{ tool: "Bash", match: "npm publish", operation: "ship" }],
      steps: [{ id: "one", run: "true", gate: { binds: ["proviso.yaml"], grants: ["ship"] } }],
    },
  });
  await project.run("run");

  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: "npm publish" } });
  const { code, stderr } = await project.run("-C", ".", "hook", "guard", { env, input });

  // The last three only forward to the first.
  const chunks = ["authorize", "base", "guard", "hooks", "shortcut", "workspace"];

  expect([code, ...new Set(chunksIn(stderr).sort())]).toEqual([0, ...chunks]);
});

test("authorize and status load neither ES modules nor the promises of fs", async ({ scratch }) => {
  const step = { id: "one", run: "true", gate: { binds: ["proviso.yaml"], grants: ["ship"] } };
  const project = scratch({ "proviso.yaml": { name: "plain", steps: [step] } });
  await project.run("run");

  for (const args of [["authorize", "ship"], ["status"]]) {
    const { code, stderr } = await project.run(...args, { env });

    expect(code).toBe(0);
    expect(stderr).toContain("node:crypto");
    expect(stderr).not.toMatch(/^ESM |node:fs\/promises/m);
  }
});

test("both entries know an error for proviso's own, whichever kind of module throws it", async ({
  scratch,
}) => {
  const project = scratch({ "proviso.yaml": { name: "plain", steps: [{ id: "one", run: "true" }] } });
  await project.run("run");

  for (const entry of [cli, cli.replace(/cjs$/, "js")]) {
    const { json } = await project.exec([process.execPath, entry, "diff", "nothing", "--json"]);

    expect(json.error.code).toBe("GATE_NOT_FOUND");
  }
});
