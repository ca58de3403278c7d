import { test } from "../support/project.ts";

const [even, odd] = ["9007199254740992", "9007199254740993"];

const cardOf = (expected: string, input = "{ type: json, schema: { type: number } }", path = "inputs.id") => `
apiVersion: proviso/v1
kind: Verifier
metadata: { name: exact, version: 1.0.0 }
spec:
  inputs: { id: ${input} }
  ${path.startsWith("steps") ? "steps: [{ id: read, action: { kind: extract, from: inputs.id } }]" : ""}
  requirements:
    - { id: same, statement: It is the id, check: { kind: assert, path: ${path}, operator: equals, expected: ${expected} } }
`;

test.concurrent.for([
  ["cases.jsonl", `{"id": ${odd}}\n{"id": ${even}}\n`],
  ["cases.csv", `id\n${odd}\n${even}\n`],
])("the rows of %s are told apart by a last digit", async ([file, rows], { scratch, expect }) => {
  const project = scratch({ "card.yaml": cardOf(odd), [file]: rows });
  const { json } = await project.run("verify", "card.yaml", "--dataset", file, "--json");

  expect(json.cases.map(({ verdict }) => verdict)).toEqual(["passed", "failed"]);
});

test.concurrent.for([
  ["a json slot", cardOf(even)],
  ["a document", cardOf(even, "{ type: media, formats: [json] }", "steps.read.output.value")],
])("a result prints the digits that it read from %s", async ([, card], { scratch, expect }) => {
  const project = scratch({ "card.yaml": card, "id.json": odd });
  const { json, stdout } = await project.run("verify", "card.yaml", "--input=id=id.json", "--json");

  expect(json.outcome.verdict).toBe("failed");
  expect(stdout).toContain(`"actual": ${odd}`);
});

test.concurrent("a card's digest does not depend on how a number is spelled", async ({ scratch, expect }) => {
  const project = scratch({ "a.yaml": cardOf("1.10"), "b.yaml": cardOf("1.1") });
  const [a, b] = await Promise.all(["a.yaml", "b.yaml"].map((file) => project.run("check", file, "--json")));

  expect(a.json.digest).toMatch(/^sha256:/);
  expect(a.json.digest).toBe(b.json.digest);
});
