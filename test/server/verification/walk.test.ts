import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { compareWithBare } from "../../../bench/server.ts";
import { readReference } from "../../support/reference.ts";
import { Server } from "../../support/server.ts";

test("the walk in the HTTP reference prints what the page says", async () => {
  const page = readReference("http-api", "## Verification");
  const script = Array.from(page.matchAll(/```sh\n(.*?)```/gs), ([, block]) => block).join("");
  const promised = Array.from(script.matchAll(/^# > (.*)$/gm), ([, line]) => line);

  const server = await Server.start();
  onTestFinished(() => server.cleanUp());

  const { code, stdout, stderr } = await server.project.exec(["sh", "-ec", script], {
    env: { URL: server.url },
  });

  expect(code, stderr).toBe(0);
  expect(promised.length).toBeGreaterThan(4);
  expect(stdout.trim().split("\n")).toEqual(promised);
});

test("the server's benchmark runs", async () => {
  const comparisons = await compareWithBare(join(inject("dist"), "cli.js"), 50);

  expect(comparisons).toHaveLength(3);
  for (const { ms, baselineMs } of comparisons) expect(Math.min(ms, baselineMs)).toBeGreaterThan(0);
});
