import { journalOf } from "../support/journal.ts";
import { library, test } from "../support/project.ts";

const says = (name, more = {}) => ({
  use: "command",
  command: ["sh", "-c", `echo ${name} | tee -a ran`],
  ...more,
});
const workflow = (agents, agent = {}, step = {}) => ({
  "proviso.yaml": { name: "w", agents, steps: [{ id: "work", agent: { prompt: "go", ...agent }, ...step }] },
});
const choicesOf = async (project) =>
  (await journalOf(project)).filter(({ type }) => type === "intent").map(({ choice }) => choice);
const checksOf = ({ excluded }) => excluded.map(({ agent, reason }) => `${agent} ${reason.split(":")[0]}`);

// It looks like a program, and only starting it shows that it is none.
const broken = { "broken.sh": "#!/no/such/interpreter\n" };
const unstartable = { use: "command", command: ["./broken.sh"] };

test.concurrent("policy takes the first that is fit, and records why others are not", async ({
  scratch,
  expect,
}) => {
  const able = { capabilities: ["vision"] };
  const agents = {
    judge: says("judge", { ...able, scopes: ["direct"], quota: "touch asked" }),
    blind: says("blind"),
    absent: { use: "command", command: ["no-such-program"], ...able },
    keyless: { use: "anthropic", model: "m", ...able },
    dry: says("dry", { ...able, quota: "exit 1" }),
    vague: says("vague", { ...able, quota: ["sh", "-c", "exit 7"] }),
    spare: says("spare", able),
  };
  const project = scratch(workflow(agents, { needs: "vision" }));

  expect((await project.run("run")).code).toBe(0);
  expect(project.lines("ran")).toEqual(["vague"]);
  expect(project.exists("asked")).toBe(false);

  const [choice] = await choicesOf(project);
  expect(choice.basis).toBe("candidate-policy");
  expect(checksOf(choice)).toEqual([
    "judge scope",
    "blind capability",
    "absent availability",
    "keyless credential",
    "dry quota",
  ]);
});

test.concurrent("with none left the step fails with every reason, and nothing starts", async ({
  scratch,
  expect,
}) => {
  const project = scratch(workflow({ a: says("a", { quota: "exit 1" }), b: says("b", { scopes: [] }) }));
  const { code, json } = await project.run("run", "--json");

  expect(code).toBe(1);
  expect(json.reason).toMatch(/a \(quota: .*; b \(scope: /);
  expect(await choicesOf(project)).toEqual([]);
});

test.concurrent("a quota command that hangs is unknown, which passes", async ({ scratch, expect }) => {
  const project = scratch(workflow({ a: says("a", { quota: "sleep 600; exit 1" }) }));

  expect((await project.run("run")).code).toBe(0);
});

test.concurrent("a step's env counts for where its agent is found", async ({ scratch, expect }) => {
  const files = workflow({ a: { use: "command", command: ["mine"] } }, {}, { env: { PATH: "tools" } });

  expect((await scratch({ ...files, "tools/mine": "#!/bin/sh\necho done\n" }).run("run")).code).toBe(0);
});

test.concurrent("only an agent that did not start is fallen back from", async ({ scratch, expect }) => {
  const failing = { use: "command", command: ["sh", "-c", "echo b >> ran; exit 1"] };
  const project = scratch({
    ...broken,
    ...workflow({ a: unstartable, b: failing, c: says("c") }, {}, { retries: 1 }),
  });

  expect((await project.run("run")).code).toBe(1);
  expect(project.lines("ran")).toEqual(["b", "b"]);

  const choices = await choicesOf(project);
  expect(choices.map(({ agent }) => agent)).toEqual(["a", "b", "a", "b"]);
  expect(checksOf(choices[1])).toEqual(["a no_start"]);
  expect((await project.run("audit")).code).toBe(0);
});

test.concurrent("fallbacks end when no agent starts", async ({ scratch, expect }) => {
  const project = scratch({ ...broken, ...workflow({ a: unstartable, b: unstartable }, {}, { retries: 1 }) });

  expect((await project.run("run")).code).toBe(1);
  expect((await choicesOf(project)).map(({ agent }) => agent)).toEqual(["a", "b", "a", "b"]);
});

test.concurrent("each item falls back by itself", async ({ scratch, expect }) => {
  const project = scratch({
    ...broken,
    ...workflow({ a: unstartable, b: says("b") }, {}, { each: { in: [1, 2, 3] } }),
  });

  expect((await project.run("run")).code).toBe(0);
  expect((await choicesOf(project)).map(({ agent }) => agent).sort()).toEqual([..."aaabbb"]);
});

test.concurrent("--choose wins on run and on resume, if it names a candidate", async ({
  scratch,
  expect,
}) => {
  const agents = { a: { use: "command", command: ["false"] }, b: says("b"), outside: says("outside") };
  const project = scratch(workflow(agents, { from: ["a", "b"] }));

  expect((await project.run("run", "--choose", "work=outside")).code).toBe(1);
  expect((await project.run("resume", "--choose", "work=b")).code).toBe(0);

  const [first, second] = await choicesOf(project);
  expect([first.agent, first.basis, ...checksOf(first)]).toEqual([
    "a",
    "candidate-policy",
    "outside not_candidate",
  ]);
  expect(second).toMatchObject({ agent: "b", basis: "user-configured" });
});

test.concurrent("a choice of no agent or no agent step is bad usage", async ({ scratch, expect }) => {
  const project = scratch(workflow({ a: says("a") }));

  for (const choice of ["wrok=a", "work=z", "work=", "work", "__proto__=a", "work=constructor"]) {
    const { code, json } = await project.run("run", "--choose", choice, "--json");
    expect([code, json.error.code]).toEqual([2, "USAGE"]);
  }
  expect(project.exists(".proviso")).toBe(false);
});

test.concurrent("a chosen agent still has to fit the budget", async ({ scratch, expect }) => {
  const files = workflow(
    { a: says("a"), b: says("b") },
    {},
    { spend: { budget: "llm", max: "0.60" }, each: { in: [1, 2] } },
  );
  files["proviso.yaml"].budgets = { llm: { max: "1.00", currency: "USD" } };
  const project = scratch(files);

  expect((await project.run("run", "--choose", "work=b")).code).toBe(3);
  expect(project.lines("ran")).toEqual(["b"]);
});

test.concurrent("the library takes choose", async ({ scratch, expect }) => {
  const project = scratch({
    ...workflow({ a: says("a"), b: says("b") }),
    "main.mjs": `const project = await (await import(${JSON.stringify(library)})).open();
      await project.run("proviso.yaml", { choose: { work: "b" } });
      await project.close();`,
  });
  await project.exec([process.execPath, "main.mjs"]);

  expect(project.lines("ran")).toEqual(["b"]);
});

test.concurrent("a suggestion runs no quota command", async ({ scratch, expect }) => {
  const files = workflow({ a: says("a", { quota: "touch asked" }) });
  files["proviso.yaml"].steps.unshift({ id: "first", run: "true", callback: true });
  const project = scratch(files);
  const { json } = await project.run("run", "--json");

  expect(json.waiting[0].suggestions.agent).toMatchObject({ basis: "candidate-policy" });
  expect(project.exists("asked")).toBe(false);
});
