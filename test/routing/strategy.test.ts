import { journalOf } from "../support/journal.ts";
import { test } from "../support/project.ts";
import { readReference } from "../support/reference.ts";

const page = readReference("agents", "## Routing");
const block = (language) => new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "ms").exec(page)[1];

// The dear agent is slow, so that a busy machine cannot make the other miss the threshold on time.
const agent = (cost, reply, pause = 0) =>
  `#!/bin/sh\nsleep ${pause}\n${cost ? `echo '{"cost": "${cost}"}' > "$PROVISO_USAGE"` : ""}\necho "${reply} $PROVISO_RUN_ID"\n`;
const files = (small) => ({
  "proviso.yaml": block("yaml"),
  "large.sh": agent("0.10", "Summary:", 2),
  "small.sh": small,
});

async function tryBoth(project) {
  for (const topic of ["tides", "bees"]) {
    for (const name of ["large", "small"])
      await project.run("run", "--input", `topic=${topic}`, "--choose", `draft=${name}`);
  }

  return (await project.run("strategy", "--json")).json.tasks[0];
}

const lastChoice = async (project) => (await journalOf(project)).find(({ choice }) => choice).choice;

test.concurrent("the manual's example adopts a default, which holds until it is revoked", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files(agent("0.09", "Summary:")));
  const shown = await project.exec(["sh", "-ec", block("sh")]);

  expect([shown.code, shown.stdout]).toEqual([
    0,
    expect.stringContaining("Proposed: proviso strategy adopt draft small"),
  ]);
  await project.run("run", "--input", "topic=new");
  expect(await lastChoice(project)).toMatchObject({
    agent: "small",
    basis: "adopted-default-comparable-outcome",
  });

  const { json } = await project.run("strategy", "revoke", "draft", "--json");
  expect(json).toMatchObject({
    agent: "small",
    revoked: true,
    revision: 2,
    source: { baseline: "large", cases: 2 },
  });
  expect(json.source.runs).toHaveLength(4);

  await project.run("run", "--input", "topic=new");
  expect(await lastChoice(project)).toMatchObject({ agent: "large", basis: "candidate-policy" });
  expect((await project.run("strategy", "revoke", "--json")).json.error.code).toBe("STRATEGY_NOT_ADOPTED");

  const byAgent = await project.run("strategy", "adopt", "--json", { env: { PROVISO_ACTOR: "agent:a" } });
  expect(byAgent.json.error.code).toBe("ACTOR_NOT_PERMITTED");
  expect((await project.run("strategy", "adopt", "--json")).json.revision).toBe(3);
  expect((await project.run("audit")).code).toBe(0);
});

test.concurrent("a cheap agent that fails the gates is not proposed, and cannot be adopted", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files(agent("0.01", "nonsense")));
  const task = await tryBoth(project);

  expect(task.agents).toMatchObject([
    { agent: "large", cases: 2, acceptance: 1, cost: "0.10", currency: "USD" },
    { agent: "small", cases: 2, acceptance: 0, cost: "0.01" },
  ]);
  expect([task.proposal, task.comparisons[0].shortfalls]).toEqual([null, ["acceptance"]]);

  const { code, json } = await project.run("strategy", "adopt", "draft", "small", "--json");
  expect([code, json.error.code]).toEqual([1, "STRATEGY_NOT_PROPOSED"]);
});

test.concurrent("an unknown cost is not cheap, and another program starts with no history", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files(agent(undefined, "Summary:")));
  const task = await tryBoth(project);
  expect([task.agents[1].cost, task.comparisons[0].shortfalls]).toEqual([null, ["cost_unknown"]]);

  project.write({ "proviso.yaml": block("yaml").replace("./small.sh", "./small.sh, --fast") });
  await project.run("run", "--input", "topic=tides");
  expect((await project.run("strategy", "--json")).json.tasks[0].agents).toMatchObject([{ agent: "large" }]);
});

test.concurrent("looking at a project with no runs creates nothing", async ({ scratch, expect }) => {
  const project = scratch(files(""));

  expect((await project.run("strategy", "--json")).json).toEqual({ tasks: [], broken: [] });
  expect(project.exists(".proviso")).toBe(false);
});
