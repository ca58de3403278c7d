import { test } from "../support/project.ts";

test.concurrent.for([
  ["proviso/v1", "date", "2024-02-29", 0],
  ["proviso/v1", "date", "not a date", "EVIDENCE_INVALID"],
  ["proviso/v1", "date", "2023-02-29", "EVIDENCE_INVALID"],
  ["proviso/v1", "currency", "anything", 0],
  ["wyrd/v1", "date", "not a date", 0],
] as const)(
  "in %s, the format %s answers %j with %s",
  async ([apiVersion, format, value, due], { scratch, expect }) => {
    const check = { kind: "assert", path: "inputs.day", operator: "equals", expected: value };
    const project = scratch({
      "day.json": JSON.stringify(value),
      "card.yaml": {
        apiVersion,
        kind: "Verifier",
        metadata: { name: "day", version: "1.0.0" },
        spec: {
          inputs: { day: { type: "json", schema: { type: "string", format } } },
          requirements: [{ id: "same", statement: "It is the day.", check }],
        },
      },
    });
    const { code, json } = await project.run("verify", "card.yaml", "--input", "day=day.json", "--json");

    expect(json.error?.code ?? code).toBe(due);
  },
);
