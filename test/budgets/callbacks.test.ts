import { describe, expect } from "vitest";
import { library, test } from "../support/project.ts";
import { asAgent, gives, refusal, spender, starts, workflow } from "./spender.ts";

const last = { id: "last", run: "touch done" };
const parked = (rest = {}, after: object = last, top = {}) =>
  workflow({}, [spender("draft", "0.30", "0.12", { callback: true, ...rest }), after], top);

describe.concurrent("a callback", () => {
  test("at which several runs are parked is answered only for a run that is named", async ({ scratch }) => {
    const project = scratch(parked());
    const older = await gives(project, 3, "run");
    const newer = await gives(project, 3, "run");

    expect(await refusal(project, 2, "answer draft terminate")).toBe("RUN_AMBIGUOUS");
    expect((await gives(project, 0, `answer draft terminate --run ${older.run}`)).status).toBe("cancelled");
    expect(await gives(project, 0, "answer draft advance")).toMatchObject({
      run: newer.run,
      status: "waiting",
    });
  });

  test("parks the run with facts and suggestions until it is answered", async ({ scratch }) => {
    const project = scratch(parked());
    const view = await gives(project, 3, "run");

    expect(view.waiting).toEqual([
      {
        step: "draft",
        visit: 1,
        for: "callback",
        facts: {
          steps_done: 1,
          visits: 1,
          observations: [{ attempt: 1, kind: "complete", outcome: "passed" }],
          failure: null,
          cost: "0.12",
          context: {},
        },
        suggestions: {
          decision: "advance",
          reasons: ["draft passed", "last comes next"],
          alternatives: ["return", "terminate"],
          agent: null,
        },
      },
    ]);
    expect((await gives(project, 3, "resume")).waiting).toEqual(view.waiting);

    expect((await gives(project, 0, view.next[0], asAgent)).next).toEqual(["proviso resume"]);
    expect(project.exists("done")).toBe(false);
    await gives(project, 0, "resume");
    expect([starts(project), project.exists("done")]).toEqual([1, true]);
    expect(await refusal(project, 1, "answer draft return")).toBe("CALLBACK_NOT_WAITING");
    await gives(project, 0, "audit");
  });

  test("return makes a new visit, for which an earlier answer does not count", async ({ scratch }) => {
    const project = scratch(parked({ max_visits: 2 }));
    await gives(project, 3, "run");
    await gives(project, 0, "answer draft return");

    expect((await gives(project, 3, "resume")).waiting).toMatchObject([
      {
        visit: 2,
        facts: { visits: 2, steps_done: 1, cost: "0.12" },
        suggestions: { alternatives: ["terminate"] },
      },
    ]);
    expect(await refusal(project, 1, "answer draft advance --visit 1")).toBe("CALLBACK_VISIT_MISMATCH");
    await gives(project, 3, "resume");

    await gives(project, 0, "answer draft return --visit 2");
    expect((await gives(project, 1, "resume")).reason).toContain("max_visits");
    expect(starts(project)).toBe(2);
  });

  test("terminate cancels the run", async ({ scratch }) => {
    const project = scratch(parked());
    await gives(project, 3, "run");

    expect(await refusal(project, 1, "answer last advance")).toBe("CALLBACK_NOT_WAITING");
    expect(await refusal(project, 2, "answer draft maybe")).toBe("USAGE");
    expect(await gives(project, 0, "answer draft terminate")).toMatchObject({
      status: "cancelled",
      waiting: [],
    });
    await gives(project, 1, "resume");
    expect(project.exists("done")).toBe(false);
  });

  test("after a failure it recommends terminate alone, and advance does not get past it", async ({
    scratch,
  }) => {
    const project = scratch(parked({ run: "exit 7" }));
    const [{ facts, suggestions }] = (await gives(project, 3, "run")).waiting;

    expect(facts).toMatchObject({ failure: "exit 7", cost: null });
    expect(suggestions).toMatchObject({ decision: "terminate", alternatives: [], agent: null });

    await gives(project, 0, "answer draft advance");
    await gives(project, 1, "resume");
    expect(project.exists("done")).toBe(false);
  });

  test("a step without one journals the same facts", async ({ scratch }) => {
    const plain = scratch(parked({ callback: false }));
    await gives(plain, 0, "run");
    const [{ facts }] = (await gives(scratch(parked()), 3, "run")).waiting;

    expect((await plain.events()).find(({ type }) => type === "step_finished").facts).toEqual(facts);
  });

  test("its facts count the frames that the step holds", async ({ scratch }) => {
    const steps = [{ id: "look", retrieve: { from: ["docs"], goal: "refund window" }, callback: true }];
    const project = scratch({
      ...workflow({}, steps, { providers: { docs: { files: ["*.md"] } } }),
      "terms.md": "The refund window is 30 days.\n",
    });

    expect((await gives(project, 3, "run")).waiting[0].facts.context).toEqual({ look: 1 });
  });

  test("it suggests an agent for the next step, and neither that nor advance permits anything", async ({
    scratch,
  }) => {
    const agents = {
      absent: { use: "command", command: ["./absent"] },
      bot: { use: "command", command: ["touch", "done"] },
    };
    const fix = {
      id: "fix",
      agent: { from: ["absent", "bot"], prompt: "Fix." },
      spend: { budget: "llm", max: "5" },
    };
    const project = scratch(parked({}, fix, { agents }));

    expect((await gives(project, 3, "run")).waiting[0].suggestions.agent).toEqual({
      name: "bot",
      basis: "candidate-policy",
      excluded: [{ agent: "absent", reason: expect.any(String) }],
      has_execution_permission: false,
    });
    await gives(project, 0, "answer draft advance");
    expect((await gives(project, 3, "resume")).waiting[0].for).toBe("budget");
    expect(project.exists("done")).toBe(false);
  });

  test("the library answers too", async ({ scratch }) => {
    const project = scratch({
      ...parked(),
      "main.mjs": `import { open } from ${JSON.stringify(library)};
        const project = await open();
        const { run, waiting: [{ step, visit }] } = await project.run();
        const early = await project.answer(step, "advance", { run, visit: visit + 1 }).catch(({ code }) => code);
        await project.answer(step, "advance", { run, visit });
        console.log(JSON.stringify([early, (await project.resume()).status]));
        await project.close();`,
    });

    expect((await project.exec([process.execPath, "main.mjs"])).json).toEqual([
      "CALLBACK_VISIT_MISMATCH",
      "succeeded",
    ]);
  });
});
