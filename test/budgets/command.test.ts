import { describe, expect } from "vitest";
import { test } from "../support/project.ts";
import { asAgent, gives, refusal, reporting, spender, workflow } from "./spender.ts";

const silent = (id: string, rest = {}) => spender(id, "0.30", "", { run: "true", ...rest });

describe.concurrent("the budget command", () => {
  test("it shows totals by step and by agent, and each call with its times", async ({ scratch }) => {
    const agents = {
      bot: {
        use: "command",
        command: ["sh", "-c", `cat >/dev/null; ${reporting({ cost: "0.12" }, "echo hi")}`],
      },
    };
    const draft = {
      id: "draft",
      agent: { from: ["bot"], prompt: "Write." },
      spend: { budget: "llm", max: "0.50" },
    };
    const project = scratch(workflow({}, [draft, silent("quiet")], { agents }));

    const { stdout } = await project.run("run");
    expect(stdout).toMatch(/draft passed \(bot, .*cost 0\.12 USD\)/);
    expect(stdout).toContain("Cost: 0.12 USD, and unknown for 1 call");

    const [budget] = (await gives(project, 0, "budget")).budgets;
    const time = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(budget.by_agent).toEqual([{ agent: "bot", spent: "0.12", reserved: "0.00", unknown_calls: 0 }]);
    expect(budget.by_step[1]).toEqual({ step: "quiet", spent: "0.00", reserved: "0.30", unknown_calls: 1 });
    expect(budget.calls).toMatchObject([
      {
        attempt: 1,
        agent: "bot",
        status: "settled",
        max: "0.50",
        cost: "0.12",
        started_at: time,
        ended_at: time,
      },
      { attempt: 2, agent: null, status: "unknown", cost: null },
    ]);
    expect((await project.run("budget")).stdout).toMatch(/quiet +unknown +0\.30 +1\n/);
  });

  test("a step with no budget shows what it reports, and a run with no reports shows no cost", async ({
    scratch,
  }) => {
    const running = (run) => scratch({ "proviso.yaml": { name: "w", steps: [{ id: "a", run }] } });
    const project = running(reporting({ cost: "0.07", currency: "eur" }));

    expect((await gives(project, 0, "run")).budgets).toEqual([]);
    expect((await project.run("status")).stdout).toContain("Cost: 0.07 EUR");
    expect((await gives(running("true"), 0, "run")).cost).toBeNull();
  });

  test("set refuses agents, negative or malformed amounts and unknown budgets", async ({ scratch }) => {
    const project = scratch(workflow({}, [spender("a", "0.10")]));
    await gives(project, 0, "run");

    expect(await refusal(project, 1, "budget set llm --max 9", asAgent)).toBe("ACTOR_NOT_PERMITTED");
    for (const flag of ["--max", "--max-per-call", "--max-tokens"]) {
      expect(await refusal(project, 2, `budget set llm ${flag} -1`)).toBe("BUDGET_NEGATIVE_AMOUNT");
    }
    for (const line of ["set llm", "set llm --max 1,5", "set llm --max-tokens 1.5", "llm"]) {
      expect(await refusal(project, 2, `budget ${line}`)).toBe("USAGE");
    }
    expect(await refusal(project, 2, "budget set other --max 1")).toBe("BUDGET_NOT_FOUND");
    expect((await gives(project, 0, "status")).budgets[0].max).toBe("1.00");
  });

  test("a run's own limit is raised for that run alone", async ({ scratch }) => {
    const project = scratch(workflow({}, [spender("a", "2")]));
    await gives(project, 3, "run");
    await gives(project, 0, "budget set llm --max 2");

    expect((await gives(project, 3, "run")).budgets[0].max).toBe("1.00");
  });

  test("settle takes one unknown call, once, from a person", async ({ scratch }) => {
    const project = scratch(
      workflow({}, [spender("known", "0.10"), silent("quiet", { each: { in: [1, 2] } })]),
    );
    await gives(project, 0, "run");

    expect(await refusal(project, 1, "budget settle 2 --cost 0", asAgent)).toBe("ACTOR_NOT_PERMITTED");
    expect(await refusal(project, 1, "budget settle known --cost 0")).toBe("BUDGET_CALL_NOT_UNKNOWN");
    expect(await refusal(project, 2, "budget settle quiet --cost 0")).toBe("BUDGET_CALL_AMBIGUOUS");
    expect(await refusal(project, 2, "budget settle 2 --cost -1")).toBe("BUDGET_NEGATIVE_AMOUNT");
    expect(await refusal(project, 2, "budget settle 2")).toBe("USAGE");

    await gives(project, 0, "budget settle 2 --cost 0.05 -m invoice");
    expect(await refusal(project, 1, "budget settle 2 --cost 0")).toBe("BUDGET_CALL_NOT_UNKNOWN");
    expect(await gives(project, 0, "budget settle quiet --cost 0.5")).toMatchObject({
      budgets: [{ spent: "0.65", reserved: "0.00", unknown_calls: 0 }],
      cost: { spent: [{ amount: "0.65", currency: "USD" }], unknown_calls: 0 },
    });
    expect(await project.events()).toContainEqual(
      expect.objectContaining({ actor: "human:tester", comment: "invoice" }),
    );
    await gives(project, 0, "audit");
  });
});

test("tokens that were never reported are shown as unknown, not as 0", async ({ scratch }) => {
  const project = scratch(workflow({ max_tokens: 1000 }, [spender("work", "0.40")]));
  await gives(project, 0, "run");

  expect((await project.run("budget")).stdout).toMatch(/\nwork +0.40 +0.00 +unknown +1\n/);
});
