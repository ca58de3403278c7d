import { describe } from "vitest";
import { library, test } from "../support/project.ts";
import { assertion, cardOf, typedSlot } from "../verifiers/cards.ts";

const big = "9007199254740993";
const order = `{"id": ${big}, "price": 1.10}`;

const workflowOf = (...steps: object[]) => ({ name: "values", steps });
const note = (...values: string[]) => ["sh", "-c", 'echo "$@" >> seen', "sh", ...values];

describe.concurrent.for([
  ["over 1 MiB", "head -c 1048576 /dev/zero | tr '\\0' a; echo FORBIDDEN", "printed more than 1 MiB"],
  ["that is not UTF-8", "printf 'caf\\351'", "printed bytes that are not UTF-8 text"],
])("output %s", ([, run, cause]) => {
  const card = cardOf(
    { text: typedSlot("string") },
    { clean: assertion("inputs.text", "not_contains", "FORBIDDEN") },
  );
  const make = { id: "make", run };
  const output = "${{ steps.make.output }}";

  test.for([
    ["judged", make, { verify: { card: "card.yaml", inputs: { text: output } } }],
    ["put in a command", make, { run: note(output) }],
    ["put in the environment", make, { run: note("ran"), env: { TEXT: output } }],
    ["read as a list", make, { run: note("ran"), each: { in: "steps.make.output" } }],
    ["bound", make, { run: "true", gate: { binds: ["step:make"] } }],
    ["joined with other items'", { ...make, each: { in: [1, 2] } }, { run: note(output) }],
  ] as const)("is not %s", async ([, first, second], { scratch, expect }) => {
    const project = scratch({
      "card.yaml": card,
      "proviso.yaml": workflowOf(first, { id: "use", ...second }),
    });
    const { json } = await project.run("run", "--json");

    expect(json.status).toBe("failed");
    expect(json.reason).toContain(`make ${cause}. Have it write a file`);
    expect(project.exists("seen")).toBe(false);
  });
});

describe.concurrent("numbers keep their digits", () => {
  test("through selectors, lists, defaults and an agent's reply, and in a journal that passes its audit", async ({
    scratch,
    expect,
  }) => {
    const project = scratch({
      "list.json": `[${order}]`,
      "proviso.yaml": `
name: values
inputs: { version: { default: 3.10 }, given: }
agents: { clerk: { use: command, command: [cat, list.json] } }
steps:
  - { id: find, run: [echo, '${order}'] }
  - { id: ask, agent: { prompt: Go, schema: { type: array, items: { properties: { id: { const: ${big} } } } } } }
  - { id: pay, run: ${JSON.stringify(note("${{ steps.find.output.id }}", "${{ steps.find.output.price }}"))} }
  - { id: replied, run: ${JSON.stringify(note("${{ steps.ask.output }}"))} }
  - { id: inputs, run: ${JSON.stringify(note("${{ inputs.version }}", "${{ inputs.given.id }}"))} }
  - { id: filed, each: { in: list.json }, run: ${JSON.stringify(note("${{ item.id }}", "${{ item.price }}"))} }
  - { id: listed, each: { in: [3.10, ${big}], concurrency: 1 }, run: ${JSON.stringify(note("${{ item }}"))} }
`,
    });

    const ran = await project.run("run", "--input", `given=${order}`);
    expect(ran.code, ran.stdout + ran.stderr).toBe(0);
    expect(project.lines("seen")).toEqual([
      `${big} 1.10`,
      `[{"id":${big},"price":1.10}]`,
      `3.10 ${big}`,
      `${big} 1.10`,
      "3.10",
      big,
    ]);

    const { stdout } = await project.run("export");
    expect(stdout).toContain(`"output":[{"id":${big},"price":1.10}]`);

    project.write({ "sound.jsonl": stdout, "altered.jsonl": stdout.replace('"price":1.10', '"price":1.1') });
    expect((await project.run("audit")).code).toBe(0);
    expect((await project.run("audit", "--file", "sound.jsonl")).code).toBe(0);
    expect((await project.run("audit", "--file", "altered.jsonl")).code).toBe(1);
  });

  test("so an approval of a list does not cover one that differs in a last digit", async ({
    scratch,
    expect,
  }) => {
    const check = {
      id: "check",
      each: { in: "list.json" },
      run: "true",
      gate: { binds: ["proviso.yaml"], grants: ["pay"] },
    };
    const project = scratch({ "list.json": "[9007199254740992]", "proviso.yaml": workflowOf(check) });
    await project.run("run");
    expect((await project.run("authorize", "pay")).code).toBe(0);

    project.write({ "list.json": `[${big}]` });

    expect((await project.run("authorize", "pay")).code).not.toBe(0);
  });

  test("to a handler and back, as a plain number where that is the same value", async ({
    scratch,
    expect,
  }) => {
    const project = scratch({
      "proviso.yaml": `
name: values
inputs: { given: }
steps:
  - { id: find, run: [echo, '${order}'] }
  - id: pay
    call: pay
    with: { id: "\${{ steps.find.output.id }}", price: "\${{ steps.find.output.price }}", fixed: ${big}, given: "\${{ inputs.given }}" }
  - { id: after, run: ${JSON.stringify(note("${{ steps.pay.output }}"))} }
`,
      "main.mjs": `
import { ExactNumber, open } from ${JSON.stringify(library)};
const pay = (input) => ({ ...input, exact: input.id instanceof ExactNumber, twice: input.price * 2, next: BigInt(input.id.digits) + 2n });
const project = await open({ dir: ".", handlers: { pay } });
await project.run("proviso.yaml", { inputs: { given: ${big}n } });
await project.close();`,
    });

    expect((await project.exec([process.execPath, "main.mjs"])).stderr).toBe("");
    expect(project.read("seen").trim().slice(1, -1).split(",").sort()).toEqual([
      '"exact":true',
      `"fixed":${big}`,
      `"given":${big}`,
      `"id":${big}`,
      '"next":9007199254740995',
      '"price":1.1',
      '"twice":2.2',
    ]);
  });

  test("from an MCP client, whose repeated key is refused", async ({ scratch, expect }) => {
    const steps = [{ id: "pay", run: note("${{ inputs.order }}") }];
    const project = scratch({ "proviso.yaml": { name: "values", inputs: { order: null }, steps } });
    const call = (id: number, value: string) =>
      `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"run","arguments":{"inputs":{"order":${value}}}}}\n`;

    const { stdout } = await project.run("mcp", { input: call(1, '{"id":1,"id":2}') + call(2, order) });

    expect(JSON.parse(stdout.split("\n")[0])).toMatchObject({ id: 1, error: { code: -32600 } });
    expect(project.lines("seen")).toEqual([`{"id":${big},"price":1.10}`]);
  });
});

describe.concurrent("a repeated key", () => {
  const twice = '{"paid": false, "paid": true}';
  const card = cardOf(
    { order: typedSlot("object") },
    { paid: assertion("inputs.order.paid", "equals", true) },
  );

  test.for([
    ["by a selector", { run: note("${{ steps.find.output.paid }}") }],
    ["by a card", { verify: { card: "card.yaml", inputs: { order: "${{ steps.find.output }}" } } }],
    ["in a list", { run: note("ran"), each: { in: "list.json" } }],
  ] as const)("is refused %s", async ([, step], { scratch, expect }) => {
    const project = scratch({
      "card.yaml": card,
      "list.json": `[${twice}]`,
      "proviso.yaml": workflowOf({ id: "find", run: ["echo", twice] }, { id: "use", ...step }),
    });
    const { json } = await project.run("run", "--json");

    expect([json.status, project.exists("seen")]).toEqual(["failed", false]);
    expect(json.reason).toContain('the key "paid" twice');
  });

  test.for([
    ['{"cost": 0.10, "input_tokens": 5.0}', false],
    ['{"cost": 9, "cost": 0}', true],
  ] as const)(
    "in the usage file %s leaves the cost unknown: %s",
    async ([report, isUnknown], { scratch, expect }) => {
      const project = scratch({
        "proviso.yaml": workflowOf({ id: "a", run: `echo '${report}' > "$PROVISO_USAGE"` }),
      });
      const { stdout, stderr } = await project.run("run");

      expect((stdout + stderr).includes("gives no usable cost")).toBe(isUnknown);
    },
  );
});
