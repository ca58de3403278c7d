import { withModels } from "../support/model-server.ts";
import { test as base } from "../support/project.ts";
import { assertion, cardOf } from "./cards.ts";

const test = base.extend(withModels);

test("a provider-native body's settings reach the model", async ({ scratch, models, expect }) => {
  const { env, requests } = await models(["yes"]);
  const penalties = { frequency_penalty: 0.5, presence_penalty: -1 };
  const body = {
    messages: [{ role: "user", content: "Well?" }],
    stream: false,
    n: 1,
    stop: "END",
    seed: null,
    ...penalties,
  };
  const prompt = { provider: "openai", model: "m", format: "chat_completion", body };
  const steps = [{ id: "ask", action: { kind: "agent", agent: { prompt } } }];
  const card = cardOf({}, { agreed: assertion("steps.ask.output", "equals", "yes") }, { steps });

  const project = scratch({ "card.yaml": { ...card, apiVersion: "wyrd/v1" } });
  const { code, stderr } = await project.run("verify", "card.yaml", { env });

  expect(code, stderr).toBe(0);
  expect(requests[0].body).toMatchObject({ stop: ["END"], ...penalties });
});
