import { expect } from "vitest";
import { Api, positive, total } from "../server/verification/api.ts";
import type { Scratch } from "../support/project.ts";
import { Server } from "../support/server.ts";

/** Fixed names, so that a kept store tells nothing of the machine that wrote it. */
export const names = { PROVISO_ACTOR: "human:tester", PROVISO_RUNNER: "fixture" };

const files = {
  "notes.md": "The release adds exports to CSV.\n",
  "positive.yaml": positive,
  "proviso.yaml": {
    name: "release",
    budgets: { llm: { max: "5.00", currency: "USD", scope: "month" } },
    steps: [
      {
        id: "draft",
        run: `echo '{"cost": "0.12"}' > "$PROVISO_USAGE"`,
        spend: { budget: "llm", max: "0.50" },
      },
      { id: "notes", run: "cat notes.md", each: { in: ["a", "b"] }, gate: { binds: ["notes.md"] } },
      { id: "sum", verify: { card: "positive.yaml", inputs: { total: 3 } }, gate: {}, callback: true },
      { id: "upload", run: "kill -KILL $$" },
      { id: "review", gate: { binds: ["notes.md"], depends_on: ["notes", "sum"], grants: ["publish"] } },
      { id: "publish", requires: "publish", run: "echo published >> effects.log" },
    ],
  },
};

const commands = [
  [3, "run"],
  [0, "answer", "sum", "advance"],
  [4, "resume"],
  [0, "resolve", "upload", "done", "-m", "it arrived"],
  [3, "resume"],
  [0, "budget", "set", "llm", "--max", "6.00"],
  [0, "approve", "review", "-m", "reads well"],
] as const;

/** Leaves a run that is approved and has yet to publish, and a server's records. Gives what a reader must find. */
export async function tellStory(project: Scratch) {
  project.write(files);
  for (const [code, ...args] of commands) expect(await project.run(...args)).toMatchObject({ code });

  const server = await Server.start(project);
  const api = await Api.of(server);
  const card = await api.register(positive);
  const evidence = await api.upload("kept");
  const request = { verifier_card_uid: card, card_uid: api.subject, inputs: total(3) };
  const { execution_id: execution } = (await api.send("POST", "/v1/verification/execute", request)).json;
  await server.kill("SIGTERM");

  return { token: server.token, request, evidence, execution, journal: (await project.run("export")).stdout };
}
