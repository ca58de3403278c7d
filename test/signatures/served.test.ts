import { expect, onTestFinished, test } from "vitest";
import { runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";
import { keyOf } from "./keys.ts";

test("a server refuses an unsigned decision with a command that works", async () => {
  const gate = { binds: ["a"], approvers: { signers: "signers" } };
  const server = await Server.start({
    a: "1",
    "proviso.yaml": { name: "w", steps: [{ id: "review", gate }] },
  });
  onTestFinished(() => server.cleanUp());

  const key = keyOf(server.project, "x");
  server.project.write({ signers: key.line });
  const runs = runsOf(server, await server.makeToken({ actor: "human" }));
  const { run } = await runs.run();

  const { status, text } = await runs.decide(run);
  expect(status).toBe(403);

  await server.project.run(.../`proviso (.*?)`/.exec(text)[1].replace("FILE", key.file).split(" "));
  expect((await runs.get(`/${run}`)).json.gates[0]).toMatchObject({
    state: "satisfied",
    approvers: { quorum: 1, signed_by: ["x@example.com"] },
  });
});
