import { beforeAll, describe } from "vitest";
import { withModels } from "../support/model-server.ts";
import { test as base } from "../support/project.ts";
import { judgeCard, pricedAgent, verdict } from "./judge.ts";
import { clearOfMidnight, gives, reporting, starts, workflow } from "./spender.ts";

const test = base.extend(withModels);

const ask = (id: string, rest: object = {}) => ({ id, agent: { prompt: "Go." }, ...rest });
const costing = (usage: object | string, then?: string) => ({
  agents: { it: { use: "command", command: ["sh", "-c", reporting(usage, then)] } },
});
const reserved = (view) => view.budgets[0].calls.map(({ max }) => max);
const two = { llm: { max: "1.00", currency: "USD" }, other: { max: "2.00", currency: "USD" } };

beforeAll(clearOfMidnight, 200_000);

describe.concurrent("a step that calls a model and has no spend", () => {
  test.for([
    [{}, ["1.00", "0.50"]],
    [{ max_per_call: "0.70" }, ["0.70", "0.50"]],
    [{ max_per_call: "0.50", scope: "day" }, ["0.50", "0.50"]],
  ] as const)(
    "under %j reserves %j, and waits once nothing is left",
    async ([limits, due], { scratch, expect }) => {
      const project = scratch(workflow(limits, [ask("a"), ask("b"), ask("c")], costing({ cost: "0.50" })));

      const { waiting, next } = await gives(project, 3, "run");
      expect(waiting).toMatchObject([{ step: "c", for: "budget", code: "BUDGET_EXCEEDED" }]);
      expect(reserved(await gives(project, 0, "budget"))).toEqual(due);

      await gives(
        project,
        0,
        next.find((command) => command.includes("budget set")),
      );
      await gives(project, 0, "resume");
      expect(starts(project)).toBe(3);
      await gives(project, 0, "audit");
    },
  );

  test("takes turns with the steps and items beside it", async ({ scratch, expect }) => {
    const steps = [{ id: "all", parallel: [ask("a"), ask("b", { each: { in: [1, 2, 3] } })] }];
    const project = scratch(workflow({}, steps, costing({ cost: "0.10" })));

    await gives(project, 0, "run");
    expect(reserved(await gives(project, 0, "budget"))).toEqual(["1.00", "0.90", "0.80", "0.70"]);
  });

  test("takes turns with other runs at a shared budget", async ({ scratch, expect }) => {
    const project = scratch(workflow({ scope: "day" }, [ask("a")], costing({ cost: "0.10" }, "sleep 0.5")));

    await Promise.all([1, 2, 3].map(() => gives(project, 0, "run")));
    expect(reserved(await gives(project, 0, "budget"))).toEqual(["1.00", "0.90", "0.80"]);
    await gives(project, 0, "audit");
  });

  test("keeps its reservation while its cost is unknown", async ({ scratch, expect }) => {
    const project = scratch(workflow({}, [ask("a"), ask("b")], costing("")));

    expect((await gives(project, 3, "run")).budgets).toMatchObject([{ reserved: "1.00", unknown_calls: 1 }]);
    await gives(project, 0, "budget settle a --cost 0.25");
    await gives(project, 0, "resume");
  });

  test("limits the model's reply to what is left", async ({ scratch, models, expect }) => {
    const server = await models([{ text: "Done.", usage: { input: 10, output: 600 } }]);
    const project = scratch(workflow({}, [ask("a"), ask("b")], { agents: { local: pricedAgent(server) } }));

    await gives(project, 0, "run");
    expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([1000, 400]);
  });

  test("is counted if it is a verify step whose card asks one", async ({ scratch, models, expect }) => {
    const server = await models([verdict(100)]);
    const steps = [{ id: "judge", verify: { card: "card.yaml" } }];
    const top = { agents: { local: pricedAgent(server) } };
    const project = scratch({ ...workflow({}, steps, top), "card.yaml": judgeCard() });

    expect((await gives(project, 1, "run")).budgets).toMatchObject([{ spent: "0.10", reserved: "0.00" }]);

    project.write(workflow({}, steps, { ...top, budgets: two }));
    expect((await gives(project, 2, "run")).error.message).toContain("spend: { budget: llm }");
  });

  test("waits for the gate that binds its budget, which must come first", async ({ scratch, expect }) => {
    const grant = { id: "grant", gate: { binds: ["budget:llm"] } };
    const project = scratch(workflow({}, [grant, ask("a")], costing({ cost: "0.10" })));

    await gives(project, 3, "run");
    await gives(project, 0, "approve grant");
    await gives(project, 0, "budget set llm --max 9");
    await gives(project, 3, "resume");
    expect(starts(project)).toBe(0);

    project.write(workflow({}, [ask("a"), grant], costing({ cost: "0.10" })));
    expect((await gives(project, 2, "run")).error.message).toContain('must come before "a"');
  });

  test("needs one of several budgets named, by the step or as the default", async ({ scratch, expect }) => {
    const top = { ...costing({ cost: "0.10" }), budgets: two };
    const project = scratch(workflow({}, [ask("a")], top));
    const spent = async () => (await gives(project, 0, "run")).budgets.map(({ spent }) => spent);

    expect((await gives(project, 2, "run")).error.message).toContain("Add `spend: { budget: llm }`");

    project.write(workflow({}, [ask("a", { spend: { budget: "llm" } })], top));
    expect(await spent()).toEqual(["0.10", "0.00"]);

    project.write(
      workflow({}, [ask("a")], { ...top, budgets: { ...two, other: { ...two.other, default: true } } }),
    );
    expect(await spent()).toEqual(["0.00", "0.10"]);
  });
});
