import { beforeAll, describe, expect } from "vitest";
import { test, until } from "../support/project.ts";
import { clearOfMidnight, eight, gives, reporting, spender, starts, workflow } from "./spender.ts";

beforeAll(clearOfMidnight);

const grant = { id: "grant", gate: { binds: ["budget:llm"] } };
const hanging = reporting({ cost: "0.01" }, "test -e go || { touch go; sleep 60; }");

describe.concurrent("a budget holds", () => {
  test("eight parallel steps at 0.40 against 1.00 start exactly two", async ({ scratch }) => {
    const project = scratch(workflow({}, [{ id: "all", parallel: eight((id) => spender(id, "0.40")) }]));
    const view = await gives(project, 3, "run");

    expect(starts(project)).toBe(2);
    expect(view.budgets).toEqual([
      { id: "llm", currency: "USD", max: "1.00", spent: "0.80", reserved: "0.00", unknown_calls: 0 },
    ]);
    expect(view.waiting).toEqual(
      Array(6).fill({
        step: expect.any(String),
        visit: 1,
        for: "budget",
        budget: "llm",
        code: "BUDGET_EXCEEDED",
      }),
    );
    expect(view.next).toEqual(["proviso budget", "proviso budget set llm --max 3.20", "proviso resume"]);

    await gives(project, 3, "resume");
    expect(starts(project)).toBe(2);

    await gives(project, 0, view.next[1]);
    expect(await gives(project, 0, "status")).toMatchObject({
      reason: expect.stringContaining("has room now"),
      next: ["proviso resume"],
    });
    expect((await gives(project, 0, "resume")).budgets[0].spent).toBe("3.20");
    expect(new Set(project.lines("started")).size).toBe(8);
    expect(starts(project)).toBe(8);
    await gives(project, 0, "audit");
  });

  test("eight processes on a day budget start exactly two", async ({ scratch }) => {
    const project = scratch(workflow({ scope: "day" }, [spender("work", "0.40")]));
    const results = await Promise.all(eight(() => project.run("run", "--json")));

    expect(results.map(({ code }) => code).sort()).toEqual([0, 0, 3, 3, 3, 3, 3, 3]);
    expect(starts(project)).toBe(2);

    const [budget] = (await gives(project, 0, "budget")).budgets;
    expect(budget).toMatchObject({ scope: "day", spent: "0.80", reserved: "0.00" });
    expect(new Set(budget.calls.map(({ run }) => run)).size).toBe(2);

    const [first, second] = results.filter(({ code }) => code === 3).map(({ json }) => json.run);
    await gives(project, 0, `budget set llm --max 1.20 --run ${first}`);
    await gives(project, 0, `resume --run ${second}`);
    await gives(project, 3, `resume --run ${first}`);
    await gives(project, 0, "audit");
  });

  test.for(["run", "month"])(
    "a reservation in a %s budget survives SIGKILL and resume",
    async (scope, { scratch }) => {
      const project = scratch(
        workflow({ scope }, [spender("work", "0.60", "", { run: hanging, idempotent: true })]),
      );
      const { child, done } = project.start("run");
      await until(() => project.exists("go"));
      expect((await gives(project, 0, "status")).budgets[0]).toMatchObject({
        reserved: "0.60",
        unknown_calls: 0,
      });
      child.kill("SIGKILL");
      await done;

      const kept = { spent: "0.00", reserved: "0.60", unknown_calls: 1 };
      expect((await gives(project, 0, "status")).budgets[0]).toMatchObject(kept);
      expect((await gives(project, 3, "resume")).budgets[0]).toMatchObject(kept);
      expect(starts(project)).toBe(1);

      await gives(project, 0, "budget settle work --cost 0.40");
      expect((await gives(project, 0, "resume")).budgets[0]).toMatchObject({
        spent: "0.41",
        reserved: "0.00",
      });
      await gives(project, 0, "audit");
    },
  );

  test("a call that a killed process left can be settled before any resume", async ({ scratch }) => {
    const project = scratch(workflow({}, [spender("work", "0.60", "", { run: hanging })]));
    const { child, done } = project.start("run");
    await until(() => project.exists("go"));
    child.kill("SIGKILL");
    await done;

    expect((await gives(project, 0, "budget")).budgets[0].calls[0].status).toBe("unknown");
    expect((await gives(project, 0, "budget settle 1 --cost 0.2")).budgets[0].spent).toBe("0.20");
    await gives(project, 4, "resume");
  });

  test.for(["run", "day"])(
    "raising the limit of a %s budget voids its approval",
    async (scope, { scratch }) => {
      const project = scratch(workflow({ scope }, [grant, spender("a", "0.60"), spender("b", "0.60")]));
      await gives(project, 3, "run");
      await gives(project, 0, "approve grant");
      expect((await gives(project, 3, "resume")).waiting[0].for).toBe("budget");

      await gives(project, 0, "budget set llm --max 2");
      const view = await gives(project, 3, "resume");
      expect(view.gates[0]).toMatchObject({ state: "stale", changed: ["budget:llm"] });
      expect(view.waiting).toEqual([{ step: "grant", visit: 1, for: "decision" }]);
      expect((await project.run("diff", "grant")).stdout).toContain("+max: 2.00");
      expect(starts(project)).toBe(1);

      await gives(project, 0, "approve grant");
      await gives(project, 0, "resume");
      await gives(project, 0, "audit");
    },
  );

  test("a waiver grants no spending", async ({ scratch }) => {
    const project = scratch(workflow({}, [grant, spender("a", "0.60")]));
    await gives(project, 3, "run");
    await gives(project, 0, "waive grant -m later");

    const view = await gives(project, 3, "resume");
    expect(view.reason).toContain("BUDGET_NOT_GRANTED");
    expect(view.next).toContain("proviso approve grant");
    expect(starts(project)).toBe(0);

    await gives(project, 0, "approve grant");
    await gives(project, 0, "resume");
  });

  test("a check that grants spending runs again when the limit moves in a half-done group", async ({
    scratch,
  }) => {
    const group = { id: "all", parallel: [spender("a", "0.60"), spender("b", "0.60")] };
    const project = scratch(workflow({}, [{ ...grant, run: "echo x >> checked" }, group]));
    await gives(project, 3, "run");
    await gives(project, 0, "budget set llm --max 2");

    await gives(project, 0, "resume");
    expect([project.lines("checked").length, starts(project)]).toEqual([2, 2]);
  });
});
