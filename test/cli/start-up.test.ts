import { expect } from "vitest";
import { cli, test } from "../support/project.ts";

const env = { NODE_DEBUG: "esm,module" };

function chunksIn(log: string) {
  return Array.from(log.matchAll(/\/dist\/([a-z]+)-[\w-]{8}\.c?js/g), ([, name]) => name);
}

test("authorize and the guard load neither zod nor any ES module", async ({ scratch }) => {
  const project = scratch({
    "proviso.yaml": {
      name: "guarded",
      guards: [{ tool: "Bash", match: "npm publish", operation: "ship" }],
      steps: [{ id: "one", run: "true", gate: { binds: ["proviso.yaml"], grants: ["ship"] } }],
    },
  });
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: "npm publish" } });

  expect(chunksIn((await project.run("run", { env })).stderr)).toContain("zod");

  for (const args of [
    ["authorize", "ship"],
    ["hook", "guard"],
  ]) {
    const { code, stderr } = await project.run(...args, { env, input });

    expect(code).toBe(0);
    expect(chunksIn(stderr)).toContain("authorize");
    expect(chunksIn(stderr)).not.toContain("zod");
    expect(stderr).not.toMatch(/^ESM /m);
  }

  const installed = await project.run("-C", ".", "hook", "guard", "--host", "claude-code", { env, input });
  expect(chunksIn(installed.stderr)).toContain("guard");
  expect(chunksIn(installed.stderr)).not.toContain("commands");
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
