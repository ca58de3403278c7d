import { existsSync } from "node:fs";
import { toActionOutput } from "../../../src/actions/action.ts";
import { createMasker } from "../../../src/process/mask.ts";
import { test } from "../../support/project.ts";

const env = { PASSWORD: "postgres" };
const top = { name: "w", secrets: ["PASSWORD"], agents: { a: { use: "command", command: ["./image"] } } };
const image = `#!/bin/sh\necho '{"image": "post''gres:16"}'\n`;

test.concurrent.for([
  ["a command's output", { run: "./image" }],
  ["an agent's reply", { agent: { prompt: "Go" } }],
  ["an agent's JSON", { agent: { prompt: "Go", schema: { type: "object" } } }],
  ["a reply to save", { agent: { prompt: "Go", save: "used" } }],
] as const)("%s that masking changed is not passed on", async ([, action], { scratch, expect }) => {
  const use = { id: "use", run: 'echo "$IMAGE" > used', env: { IMAGE: "${{ steps.pick.output }}" } };
  const project = scratch({ image, "proviso.yaml": { ...top, steps: [{ id: "pick", ...action }, use] } });
  const { code, stdout } = await project.run("run", "--json", { env });

  expect(code).toBe(1);
  expect(stdout).toContain("holds the value of a secret");
  expect(existsSync(project.path("used"))).toBe(false);
});

test("a handler's result that holds a secret is no output", ({ expect }) => {
  expect(toActionOutput({ image: "postgres:16" }, createMasker(["postgres"]))).toEqual({ masked: true });
  expect(toActionOutput({ image: "***" }, createMasker(["postgres"]))).toEqual({ output: { image: "***" } });
});

test.concurrent("an effect says why no approved copy was kept, and its advice works", async ({
  scratch,
  expect,
}) => {
  const steps = [
    { id: "review", gate: { binds: "a.txt", grants: "ship", expires_on_change: false } },
    { id: "ship", requires: "ship", run: 'cp "$PROVISO_APPROVED_DIR/a.txt" shipped' },
  ];
  const project = scratch({ "a.txt": "one", "proviso.yaml": { ...top, steps } });
  await project.run("run");
  await project.run("approve", "review");
  project.write({ "a.txt": "two" });

  expect((await project.run("resume", "--json", { env })).stdout).toMatch(
    /a\.txt changed.*secrets is unset.*new run/,
  );

  await project.run("run", { env });
  await project.run("approve", "review", { env });
  await project.run("resume", { env });
  expect(project.read("shipped")).toBe("two");
});
