import { expect } from "vitest";
import { test } from "./support/project.ts";

const env = { NODE_DEBUG: "esm" };

function chunksIn(log: string) {
  return Array.from(log.matchAll(/\/dist\/([a-z]+)-[\w-]{8}\.js/g), ([, name]) => name);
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
