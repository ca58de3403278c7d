import { describe } from "vitest";
import { test } from "../support/project.ts";
import { assertion, cardOf, typedSlot } from "./cards.ts";

const twice = '{"paid": false, "paid": true}';
const isPaid = (path: string) => ({ paid: assertion(path, "equals", true) });

const byValue = cardOf({ order: typedSlot("object") }, isPaid("inputs.order.paid"));

const byExtraction = cardOf(
  { order: { type: "media", formats: ["json"] } },
  isPaid("steps.read.output.value.paid"),
  {
    steps: [{ id: "read", action: { kind: "extract", from: "inputs.order" } }],
  },
);

const byTrace = cardOf(
  { order: { type: "trace" } },
  { any: { kind: "trace", on: "inputs.order", span_selector: "$.spans[*].name", operator: "is_non_empty" } },
);

describe.concurrent("a key that JSON gives twice is inconclusive, and is named", () => {
  test.for([
    ["in a json slot's file", byValue, "a.json", twice, "--input=order=a.json"],
    ["in an extracted file", byExtraction, "a.json", twice, "--input=order=a.json"],
    ["in a trace", byTrace, "a.json", `{"resourceSpans": [], "x": ${twice}}`, "--input=order=a.json"],
    ["in a row of JSON Lines", byValue, "a.jsonl", `{"order": ${twice}}`, "--dataset=a.jsonl"],
    ["in a cell", byValue, "a.csv", `order\n"${twice.replaceAll('"', '""')}"\n`, "--dataset=a.csv"],
  ] as const)("%s", async ([, card, file, content, flag], { scratch, expect }) => {
    const project = scratch({ "card.yaml": card, [file]: content });
    const { code, json } = await project.run("verify", "card.yaml", flag, "--json");
    const { reason } = json.cases?.[0] ?? json.outcome.requirements[0];

    expect([code, reason]).toEqual([4, expect.stringContaining('has the key "paid" twice')]);
  });
});
