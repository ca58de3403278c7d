import { beforeAll, describe, expect } from "vitest";
import { library, test } from "../support/project.ts";
import { clearOfMidnight, eight, gives, reporting, spender, starts, workflow } from "./spender.ts";

beforeAll(clearOfMidnight);

const counting = (id: string, tokens: number, max_tokens?: number) => ({
  id,
  run: reporting({ cost: "0.01", input_tokens: tokens - 1, output_tokens: 1 }),
  spend: { budget: "llm", max: "0.01", max_tokens },
});

describe.concurrent("reserving and settling", () => {
  test.for([
    ["BUDGET_EXCEEDED", {}, [spender("a", "0.50"), spender("b", "0.5000001")], "--max 1.0000001"],
    ["BUDGET_OVERSPENT", {}, [spender("a", "0.10", "1.25"), spender("b", "0")], "--max 1.25"],
    [
      "BUDGET_PER_CALL_EXCEEDED",
      { max_per_call: "0.20" },
      [spender("a", "0.20"), spender("b", "0.21")],
      "--max-per-call 0.21",
    ],
    [
      "BUDGET_TOKENS_EXCEEDED",
      { max_tokens: 100 },
      [counting("a", 60, 60), counting("b", 41, 41)],
      "--max-tokens 101",
    ],
    [
      "BUDGET_TOKENS_OVERSPENT",
      { max_tokens: 100 },
      [counting("a", 150, 60), counting("b", 1, 1)],
      "--max-tokens 151",
    ],
  ] as const)(
    "%s waits until the limit is raised as advised",
    async ([code, limits, steps, raise], { scratch }) => {
      const project = scratch(workflow(limits, [...steps]));
      const view = await gives(project, 3, "run");

      expect(view.waiting).toEqual([{ step: "b", visit: 1, for: "budget", budget: "llm", code }]);
      expect(view.next[1]).toBe(`proviso budget set llm ${raise}`);
      expect(starts(project)).toBe(1);

      await gives(project, 0, view.next[1]);
      await gives(project, 0, "resume");
    },
  );

  test("a negative amount and another currency are refused when the file is loaded", async ({ scratch }) => {
    const euros = spender("a", "1", "1", { spend: { budget: "llm", max: "1", currency: "EUR" } });
    const problem = async (step) => JSON.stringify(await gives(scratch(workflow({}, [step])), 2, "run"));

    expect(await problem(spender("a", "-0.01"))).toContain("BUDGET_NEGATIVE_AMOUNT");
    expect(await problem(euros)).toContain("BUDGET_CURRENCY_MISMATCH");
  });

  test("a shared budget keeps the currency of its first call", async ({ scratch }) => {
    const project = scratch(workflow({ scope: "month" }, [spender("a", "0.10")]));
    await gives(project, 0, "run");
    project.write(workflow({ scope: "month", currency: "EUR" }, [spender("a", "0.10")]));

    const view = await gives(project, 3, "run");
    expect(view.waiting[0].code).toBe("BUDGET_CURRENCY_MISMATCH");
    expect(view.budgets[0]).toMatchObject({ currency: "USD", spent: "0.10" });
  });

  test("0.1 and 0.2 fit in 0.3", async ({ scratch }) => {
    const project = scratch(workflow({ max: 0.3 }, [spender("a", "0.1"), spender("b", "0.2")]));

    expect((await gives(project, 0, "run")).budgets[0]).toMatchObject({ max: "0.30", spent: "0.30" });
  });

  test("steps that state no max_tokens never count on the same tokens", async ({ scratch }) => {
    const project = scratch(
      workflow({ max_tokens: 100 }, [{ id: "all", parallel: eight((id) => counting(id, 50)) }]),
    );

    expect((await gives(project, 3, "run")).budgets[0]).toMatchObject({
      max_tokens: 100,
      tokens_spent: 100,
      tokens_reserved: 0,
    });
    expect(starts(project)).toBe(2);
  });

  test("tokens that were not reported stay reserved until a person settles them", async ({ scratch }) => {
    const project = scratch(workflow({ max_tokens: 100 }, [spender("a", "0.10"), counting("b", 10)]));
    const view = await gives(project, 3, "run");

    expect(view.budgets[0]).toMatchObject({ spent: "0.10", tokens_reserved: 100, unknown_calls: 1 });
    expect(view.next).toContain("proviso budget settle 1 --tokens COUNT");
    await gives(project, 1, "budget settle 1 --cost 0 --tokens 30");
    await gives(project, 0, "budget settle 1 --tokens 30");
    expect((await gives(project, 0, "resume")).budgets[0]).toMatchObject({ spent: "0.11", tokens_spent: 40 });
  });

  test("each retry reserves", async ({ scratch }) => {
    const failing = { run: reporting({ cost: "0.40" }, "false"), retries: 5 };
    const project = scratch(workflow({}, [spender("a", "0.40", "", failing)]));

    expect((await gives(project, 3, "run")).budgets[0].spent).toBe("0.80");
    expect(starts(project)).toBe(2);
  });

  test("each item reserves, and none is paid for twice", async ({ scratch }) => {
    const project = scratch(
      workflow({}, [spender("a", "0.40", "0.40", { each: { in: eight(String), concurrency: 4 } })]),
    );
    await gives(project, 3, "run");
    expect(starts(project)).toBe(2);

    await gives(project, 0, "budget set llm --max 3.20");
    await gives(project, 0, "resume");
    expect(starts(project)).toBe(8);
  });

  test("siblings that settle cheaper let more start", async ({ scratch }) => {
    const project = scratch(
      workflow({}, [{ id: "all", parallel: eight((id) => spender(id, "0.40", "0.10")) }]),
    );

    expect((await gives(project, 3, "run")).budgets[0].spent).toBe("0.70");
    expect(starts(project)).toBe(7);
  });

  test("a missing, garbled, negative or foreign report keeps the whole reservation", async ({ scratch }) => {
    const reports = [
      "",
      "{",
      "[]",
      '{"cost":"-0.1"}',
      '{"cost":"0,1"}',
      '{"cost":null}',
      '{"cost":1,"currency":"EUR"}',
    ];
    const runs = ["true", 'mkdir "$PROVISO_USAGE"', ...reports.map((report) => reporting(report))];
    const project = scratch(
      workflow(
        {},
        runs.map((run, index) => spender(`s${index}`, "0.10", "", { run })),
      ),
    );
    const { json, stderr } = await project.run("run", "--json");

    expect(json.budgets[0]).toMatchObject({ spent: "0.00", reserved: "0.90", unknown_calls: 9 });
    expect(stderr).toMatch(/s0 passed \(.*cost unknown\)/);
    expect(stderr).toContain("Cost: unknown for 9 calls");
    expect(stderr).toContain("$PROVISO_USAGE gives no usable cost");
  });

  test("a report with a BOM and CRLF counts, and a program that never started costs nothing", async ({
    scratch,
  }) => {
    const project = scratch(
      workflow({}, [
        spender("a", "0.50", "", { run: reporting('\ufeff{"cost": 0.12}\r\n') }),
        spender("b", "0.50", "", { run: ["./absent"] }),
      ]),
    );

    expect((await gives(project, 1, "run")).budgets[0]).toMatchObject({ spent: "0.12", reserved: "0.00" });
  });

  test("a handler's cost is what it gave reportUsage, or else unknown", async ({ scratch }) => {
    const spend = { budget: "llm", max: "0.40" };
    const project = scratch({
      ...workflow(
        {},
        ["silent", "throws"].map((id) => ({ id, call: id, spend, on: { failed: "$done" } })),
      ),
      "main.mjs": `import { open } from ${JSON.stringify(library)};
        const project = await open({ handlers: {
          silent() {},
          throws(_, { reportUsage }) { reportUsage({ cost: 0.25 }); throw new Error("no"); },
        } });
        console.log(JSON.stringify(await project.run()));
        await project.close();`,
    });
    const { json } = await project.exec([process.execPath, "main.mjs"]);

    expect(json.budgets[0]).toMatchObject({ spent: "0.25", reserved: "0.40", unknown_calls: 1 });
  });

  test.for([
    ["an unfinished", [{ id: "review", gate: { binds: ["a"], depends_on: ["judge"] } }], 3],
    ["a succeeded", [], 0],
  ] as const)(
    "a check pays for each refresh in %s run, and waits when it cannot",
    async ([, rest, code], { scratch }) => {
      const judge = spender("judge", "0.40", "0.40", { gate: { binds: ["a"] } });
      const project = scratch({ ...workflow({}, [judge, ...rest]), a: "1" });
      await gives(project, code, "run");
      await gives(project.write({ a: "2" }), code, "resume");

      const view = await gives(project.write({ a: "3" }), 3, "resume");
      expect(view.waiting).toMatchObject([{ step: "judge", for: "budget" }]);
      expect(view.gates[0].state).toBe("stale");
      expect(view.next).toEqual(["proviso budget", "proviso budget set llm --max 1.20", "proviso resume"]);

      await gives(project, 0, view.next[1]);
      expect((await gives(project, code, "resume")).gates[0].state).toBe("satisfied");
      expect(starts(project)).toBe(3);
      await gives(project, 0, "audit");
    },
  );
});
