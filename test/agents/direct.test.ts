import { describe } from "vitest";
import { ask, stored, test, workflow } from "./support.ts";

const price = { input: "1", output: "100", cache_read: "0.1" };

describe.concurrent.for(["openai-compatible", "anthropic"])("an %s agent", (use) => {
  const at = ({ origin }, more = {}) => ({
    use,
    base_url: `${origin}/v1`,
    model: "house-model",
    price,
    ...more,
  });

  test("streams its reply, capped by the reservation and priced exactly", async ({
    scratch,
    models,
    expect,
  }) => {
    const server = await models([
      { text: "It is hunter2-swordfish.", usage: { input: 100, output: 20, cached: 40 } },
    ]);
    const project = scratch(workflow(at(server), { save: undefined }, {}, { secrets: ["TOKEN"] }));
    const { seen } = await ask(project, { TOKEN: "hunter2-swordfish" });

    expect(seen).toMatchObject({ output: "It is ***.", usage: { basis: "exact", cost: "0.002064" } });
    expect(server.requests[0].body).toMatchObject({ stream: true, max_tokens: 4997 });
    expect((await project.run("log")).stdout).toContain("It is ***.");
    expect(stored(project)).not.toMatch(/hunter|swordfish/);
  });

  test("gives structured output, at the library's price", async ({ scratch, models, expect }) => {
    const agent = at(await models([{ json: { n: 1 } }]), { model: "claude-sonnet-4-5", price: undefined });
    const { seen } = await ask(scratch(workflow(agent, { schema: { type: "object", required: ["n"] } })));

    expect(seen).toMatchObject({
      output: { n: 1 },
      usage: { basis: "estimated", cost: "0.0006", currency: "USD" },
    });
  });

  test.for([
    [{ text: "Half", finish: "length" }, "0.0021"],
    [{ text: "No.", finish: "refusal" }, "0.0021"],
    [{ text: "Broken off", eventsBeforeEnd: 3 }, null],
    [{ status: 500 }, null],
  ])("fails on %j, and costs %s", async ([reply, cost], { scratch, models, expect }) => {
    const project = scratch(workflow(at(await models([reply]))));
    const { code, seen, charge } = await ask(project);

    expect([code, seen.kind, charge.cost, project.exists("reply.txt")]).toEqual([1, "complete", cost, false]);
  });
});

describe.concurrent("a direct call", () => {
  const at = ({ origin }, more = {}) => ({
    use: "openai-compatible",
    base_url: `${origin}/v1`,
    model: "house-model",
    ...more,
  });
  const spend = (more) => ({ spend: { budget: "llm", max: "0.50", ...more } });

  test("with no known price goes ahead under the token limit, at an unknown cost", async ({
    scratch,
    models,
    expect,
  }) => {
    const server = await models(["Done."]);
    const { code, charge } = await ask(scratch(workflow(at(server), {}, spend({ max_tokens: 1000 }))));

    expect([code, charge, server.requests[0].body.max_tokens]).toEqual([0, { cost: null, tokens: 120 }, 719]);
  });

  test("is not sent when nothing fits", async ({ scratch, models, expect }) => {
    const server = await models(["Done."]);
    const { seen, charge } = await ask(
      scratch(workflow(at(server, { price }), {}, spend({ max: "0.0001" }))),
    );

    expect(seen.reason).toContain("Raise spend.max");
    expect([seen.kind, charge.cost, server.requests]).toEqual(["no_start", "0.00", []]);
  });

  test("did not start if the connection is refused", async ({ scratch, models, expect }) => {
    const server = await models([]);
    await server.close();

    expect((await ask(scratch(workflow(at(server))))).seen.kind).toBe("no_start");
  });

  test("that times out has an unknown cost", async ({ scratch, models, expect }) => {
    const agent = at(await models([{ connection: "hang" }]), { price });
    const { seen, charge } = await ask(scratch(workflow(agent, {}, { timeout: "5s" })));

    expect([seen.cause, charge.cost]).toEqual(["timeout", null]);
  });
});

describe.concurrent("a verify step", () => {
  const asking = {
    kind: "agent",
    inputs: { n: "inputs.n" },
    agent: {
      execution_route: { kind: "wyrd_gateway", deployment: "judge" },
      prompt: { provider: "openai", model: "any", messages: [{ role: "user", content: "Is {{n}} small?" }] },
    },
  };

  function judged({ origin }, ids, max = "2.00") {
    const check = { kind: "assert", path: "inputs.n", operator: "equals", expected: 1 };
    const agent = { use: "openai-compatible", base_url: `${origin}/v1`, model: "house-model", price };
    const step = {
      agent: undefined,
      verify: { card: "card.yaml", inputs: { n: 1 } },
      spend: { budget: "llm", max },
    };
    const asked = ids.map((id) => ({
      id,
      statement: "It says yes",
      check: { ...check, path: `steps.${id}.output`, expected: "yes" },
    }));

    return {
      ...workflow(agent, {}, step, { agents: { judge: agent } }),
      "card.yaml": {
        apiVersion: "proviso/v1",
        kind: "Verifier",
        metadata: { name: "small", version: "1.0.0" },
        spec: {
          inputs: { n: { type: "json", schema: { type: "number" } } },
          steps: ids.map((id) => ({ id, action: asking, retries: 1 })),
          requirements: [
            { id: "one", statement: "It is one", check },
            ...asked.map((each) => ({ ...each, id: `said-${each.id}` })),
          ],
        },
      },
    };
  }

  test("that asks no model costs exactly nothing", async ({ scratch, models, expect }) => {
    const { code, charge } = await ask(scratch(judged(await models([]), [])));

    expect([code, charge]).toEqual([0, { cost: "0.00", tokens: 0 }]);
  });

  test("is charged for each judge, and nothing for a call that was turned away", async ({
    scratch,
    models,
    expect,
  }) => {
    const server = await models([{ status: 429, headers: { "retry-after-ms": "1" } }, "yes"]);
    const { code, charge } = await ask(scratch(judged(server, ["a", "b"])));

    expect([code, server.requests.length, charge]).toEqual([0, 3, { cost: "0.0042", tokens: 240 }]);
  });

  test("does not retry once a call of unknown usage may have spent everything", async ({
    scratch,
    models,
    expect,
  }) => {
    const server = await models([{ status: 500, headers: { "retry-after-ms": "1" } }, "yes"]);
    const { seen, charge } = await ask(scratch(judged(server, ["a"], "0.10")));

    expect([seen.inconclusive, server.requests.length, charge.cost]).toEqual([true, 1, null]);
  });
});
