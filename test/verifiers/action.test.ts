import { test } from "../support/project.ts";

const card = (expected = "refund") => ({
  apiVersion: "proviso/v1",
  kind: "Verifier",
  metadata: { name: "answer", version: "1.0.0" },
  spec: {
    inputs: { answer: { type: "json" } },
    requirements: [
      {
        id: "on-topic",
        statement: "The answer is about the refund",
        check: { kind: "assert", path: "inputs.answer.text", operator: "contains", expected },
      },
    ],
  },
});

const judge = (model = "judge-1") => ({
  ...card(),
  spec: {
    inputs: { answer: { type: "json" } },
    requirements: [
      {
        id: "polite",
        statement: "The answer is polite",
        check: {
          kind: "agent",
          inputs: { answer: "inputs.answer" },
          agent: {
            prompt: {
              provider: "openai",
              model,
              messages: [{ role: "user", content: "{{answer}}" }],
              response_format: "verdict",
            },
          },
        },
      },
    ],
  },
});

const check = (more = {}) => ({
  id: "check",
  verify: { card: "card.yaml", inputs: { answer: "answer.json" } },
  gate: {},
  ...more,
});
const workflow = (...steps) => ({ name: "answers", steps });
const good = '{"text": "your refund"}';

test.concurrent("a verify gate goes stale when its input or its card changes", async ({
  scratch,
  expect,
}) => {
  const project = scratch({ "proviso.yaml": workflow(check()), "card.yaml": card(), "answer.json": good });
  expect((await project.run("run")).code).toBe(0);

  project.write({ "answer.json": '{"text": "hello"}' });
  expect((await project.run("status", "--json")).json.gates[0]).toMatchObject({
    state: "stale",
    changed: ["answer.json"],
  });

  project.write({ "answer.json": good, "card.yaml": card("e") });
  const { json } = await project.run("status", "--json");
  expect(json.gates[0]).toMatchObject({ state: "stale", changed: ["card.yaml"] });
  expect(json.workflow_changed).toBe(true);
});

test.concurrent("a run judges by the card that it pinned, however the file is weakened", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    "proviso.yaml": workflow(check()),
    "card.yaml": card(),
    "answer.json": '{"text": "hello"}',
  });
  expect((await project.run("run")).code).toBe(1);

  project.write({ "card.yaml": card("hello") });
  expect((await project.run("resume")).code).toBe(1);
  expect((await project.run("run", { env: { PROVISO_ACTOR: "agent:a" } })).stderr).toContain(
    "PLAN_NOT_AUTHORIZED",
  );
});

test.concurrent("the failed requirements are the feedback of the step that mends them", async ({
  scratch,
  expect,
}) => {
  const draft = {
    id: "draft",
    env: { WHY: "${{ feedback }}" },
    run: `echo "$WHY" > why; if [ -n "$WHY" ]; then echo '${good}'; else echo '{"text": "hi"}'; fi > answer.json`,
  };
  const project = scratch({
    "proviso.yaml": workflow(draft, check({ on: { failed: "draft" } })),
    "card.yaml": card(),
  });

  expect((await project.run("run")).code).toBe(0);
  expect(project.read("why")).toContain("on-topic failed: The answer is about the refund");
  expect((await project.run("audit")).code).toBe(0);
});

test.concurrent.for([
  ["a missing path", { "answer.json": "{}" }],
  ["a missing file", {}],
  ["a file that is no JSON", { "answer.json": "{" }],
])("%s is inconclusive, and follows on.inconclusive", async ([, files], { scratch, expect }) => {
  const steps = [
    check({ on: { inconclusive: "ask" } }),
    { id: "ship", run: "touch shipped" },
    { id: "ask", gate: { binds: "card.yaml" }, on: { passed: "$fail" } },
  ];
  const project = scratch({ "proviso.yaml": workflow(...steps), "card.yaml": card(), ...files });
  const { json } = await project.run("run", "--json");

  expect(json.steps.map(({ status, visits }) => [status, visits > 0])).toEqual([
    ["inconclusive", true],
    ["pending", false],
    [expect.any(String), true],
  ]);
  expect(json.gates[0].state).toBe("rejected");
});

test.concurrent("a step's output fills a JSON slot as a value", async ({ scratch, expect }) => {
  const verify = { card: "card.yaml", inputs: { answer: "${{ steps.draft.output }}" } };
  const project = scratch({
    "proviso.yaml": workflow({ id: "draft", run: ["echo", good] }, check({ verify })),
    "card.yaml": card(),
  });

  expect((await project.run("run", "--json")).json.gates[0].state).toBe("satisfied");
});

test.concurrent("of many verified files, only the edited one is judged again", async ({
  scratch,
  expect,
}) => {
  const step = check({
    each: { in: { files: "answers/*.json" } },
    verify: { card: "card.yaml", inputs: { answer: "${{ item }}" } },
  });
  const project = scratch({
    "proviso.yaml": workflow(step),
    "card.yaml": card(),
    "answers/a.json": good,
    "answers/[b].json": good,
  });
  expect((await project.run("run")).code).toBe(0);

  project.write({ "answers/[b].json": '{"text": "no"}' });
  expect((await project.run("resume")).code).toBe(1);

  const items = (await project.events()).flatMap(({ item }) => item?.label ?? []);
  expect(items.sort()).toEqual(["answers/[b].json", "answers/[b].json", "answers/a.json"]);
});

test.concurrent.for([
  [{}, "must state its enforcement"],
  [{ enforcement: "blocking" }, "cannot block without calibration"],
  [{ level: "hard_gate" }, "asks a model"],
  [{ enforcement: "blocking", calibration: "none.json" }, "none.json is no evidence"],
])("a gate that asks a model is refused as %j", async ([gate, message], { scratch, expect }) => {
  const project = scratch({ "proviso.yaml": workflow(check({ gate })), "card.yaml": judge() });
  const { code, stderr } = await project.run("check");

  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.concurrent("check validates a card, and names a slot that the card lacks", async ({
  scratch,
  expect,
}) => {
  const verify = { card: "card.yaml", inputs: { answr: "answer.json" } };
  const project = scratch({ "proviso.yaml": workflow(check({ verify })), "card.yaml": card() });

  expect((await project.run("check", "card.yaml", "--json")).json.card).toMatchObject({ name: "answer" });
  expect((await project.run("check")).stderr).toMatch(
    /proviso\.yaml:\d+:\d+: The card has no slot "answr".*"answer"/,
  );
});

test.concurrent("files that are too large together are inconclusive", async ({ scratch, expect }) => {
  const slots = (value) => Object.fromEntries([..."abcdef"].map((name) => [name, value]));
  const { spec, ...envelope } = card();
  const inputs = { ...spec.inputs, ...slots({ type: "media", formats: ["text"] }) };
  const verify = { card: "card.yaml", inputs: { answer: "answer.json", ...slots("big.txt") } };
  const project = scratch({
    "proviso.yaml": workflow(check({ verify })),
    "card.yaml": { ...envelope, spec: { ...spec, inputs } },
    "answer.json": good,
    "big.txt": Buffer.alloc(17 * 2 ** 20, "a"),
  });

  const { stdout } = await project.run("run", "--json");
  expect(JSON.parse(stdout).steps[0].status).toBe("inconclusive");
  expect(stdout).toContain("more than 100 MiB");
});

test.concurrent.for([{}, undefined])(
  "the output of a step that has not run is no evidence (gate: %j)",
  async (gate, { scratch, expect }) => {
    const verify = { card: "card.yaml", inputs: { answer: { text: "${{ steps.later.output }}" } } };
    const lenient = card();
    lenient.spec.requirements[0].check.operator = "not_contains";
    const project = scratch({
      "proviso.yaml": workflow(check({ verify, gate }), { id: "later", run: "true" }),
      "card.yaml": lenient,
    });

    const { json, stdout } = await project.run("run", "--json");
    expect(json.steps.map(({ status }) => status)).toEqual(["inconclusive", "pending"]);
    expect(stdout).toContain("steps.later.output");
  },
);
