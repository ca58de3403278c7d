import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { library, test } from "../support/project.ts";
import { assertion, cardOf, elementsOf } from "./cards.ts";

const documents = join(import.meta.dirname, "../fixtures/documents");
const wyrd = join(import.meta.dirname, "../../../shared/fixtures/wyrd");

const small = cardOf(
  { order: { type: "json" } },
  { small: assertion("inputs.order.total", "less_than", 100) },
);

describe.concurrent("proviso verify", () => {
  test.for([
    ['{"total": 5}', 0, "passed"],
    ['\ufeff{\r\n"total": 500}\r\n', 1, "failed"],
    ["{}", 4, "inconclusive"],
  ] as const)(
    "%j exits %i, as %s, and creates nothing",
    async ([order, code, verdict], { scratch, expect }) => {
      const project = scratch({ "card.yaml": small, "order.json": order });
      const result = await project.run("verify", "card.yaml", "--input", "order=order.json", "--json");

      expect(result).toMatchObject({ code, json: { verifier: { name: "sample" }, outcome: { verdict } } });
      expect(readdirSync(project.dir)).toEqual(["card.yaml", "order.json"]);
    },
  );

  test("a json slot takes a text file as a string", async ({ scratch, expect }) => {
    const card = cardOf({ note: { type: "json" } }, { same: assertion("inputs.note", "equals", "42") });
    const project = scratch({ "card.yaml": card, "note.md": "42" });

    expect((await project.run("verify", "card.yaml", "--input", "note=note.md")).code).toBe(0);
  });

  test("the report shows the passage that a check cites", async ({ scratch, expect }) => {
    const inline = `def check(text):
    return {"outcome": "passed", "reason": "Found it", "citations": [{"slot": "terms", "locator": {"lines": {"start": 2, "end": 2}}}]}`;
    const check = {
      kind: "code",
      source: { inline },
      entrypoint: "check",
      inputs: { text: "steps.read.output" },
    };
    const steps = [{ id: "read", action: { kind: "extract", from: "inputs.terms" } }];
    const card = cardOf({ terms: { type: "media", formats: ["text"] } }, { noticed: check }, { steps });
    const project = scratch({ "card.yaml": card, "terms.txt": "Lease\nNotice is 30 \x1b[2Jdays.\nEnd\n" });

    const { code, stdout } = await project.run("verify", "card.yaml", "--input", "terms=terms.txt");

    expect(stdout).toMatch(/Found it\n {4}terms.txt, line.*2\n {4}│ Notice is 30 <ESC>\[2Jdays.\n/);
    expect(code).toBe(0);
  });

  test("JUnit has an inconclusive requirement as an error, whatever its text", async ({
    scratch,
    expect,
  }) => {
    const card = cardOf(
      { order: { type: "json" } },
      {
        fine: assertion("inputs.order", "is_object"),
        wrong: assertion("inputs.order.note", "equals", ""),
        unknown: assertion("inputs.order.total", "is_positive"),
      },
    );
    card.spec.requirements[1].statement = '<a b="c">&]]> \x01 \uffff';
    const project = scratch({ "card.json": JSON.stringify(card), "order.json": '{"note": "\\u0000<"}' });

    await project.run("verify", "card.json", "--input", "order=order.json", "--junit", "out/report.xml");
    const elements = elementsOf(project.read("out/report.xml"));

    expect(elements[1]).toMatchObject({ tests: "3", failures: "1", errors: "1", skipped: "0" });
    expect(elements.slice(2).map(({ tag, name }) => name ?? tag)).toEqual([
      "fine",
      "wrong",
      "failure",
      "unknown",
      "error",
    ]);
    expect(elements[4].message).toContain('<a b="c">&]]>');
  });

  test("a refusal replaces an earlier JUnit report, but never an input", async ({ scratch, expect }) => {
    const project = scratch({ "card.yaml": small, "report.xml": "<testsuites/>" });

    expect(
      (await project.run("verify", "card.yaml", "--input", "order=no.json", "--junit", "report.xml")).code,
    ).toBe(2);
    expect(elementsOf(project.read("report.xml"))[1]).toMatchObject({ tests: "1", errors: "1" });

    expect((await project.run("verify", "card.yaml", "--junit", "card.yaml")).code).toBe(2);
    expect(project.read("card.yaml")).toContain("Verifier");
  });

  test("the library takes a card and a value as objects, and refuses what is no JSON", async ({
    scratch,
    expect,
  }) => {
    const project = scratch({
      "main.mjs": `import { verify } from ${JSON.stringify(library)};
        const loop = {}; loop.self = loop;
        const judge = (order) => verify(${JSON.stringify(small)}, { inputs: { order } })
          .then(({ outcome }) => outcome.verdict, ({ code }) => code);
        console.log(JSON.stringify(await Promise.all([{ total: 1 }, { total: NaN }, new Map(), loop, undefined].map(judge))));`,
    });
    const refused = "EVIDENCE_INVALID";

    const { json } = await project.exec([process.execPath, "main.mjs"]);
    expect(json).toEqual(["passed", refused, refused, refused, "inconclusive"]);
  });
});

describe.skipIf(!existsSync(wyrd)).concurrent("wyrd/v1 cards (needs ../shared/fixtures)", () => {
  const traceOf = (...names: string[]) => {
    const spans = names.map((name, n) => ({
      traceId: "ab".repeat(16),
      spanId: `${n + 1}`.repeat(16),
      name,
      startTimeUnixNano: `${n + 1}000`,
      endTimeUnixNano: "9000",
    }));

    return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  };

  test.for([
    ["support-desk-app/no-refund-promise", "answer=a.json", '"We will look into it"', 0],
    ["support-desk-app/no-refund-promise", "answer=a.txt", "A guaranteed refund!", 1],
    ["whole-trace", "trace=t.json", traceOf("retrieve", "score"), 0],
    ["whole-trace", "trace=t.json", traceOf("score", "retrieve"), 1],
    ["whole-trace", "trace=t.json", "{", 4],
    ["latency-budget", "latency=l.csv", "Latency;host\r\n99,5;a\r\n100,25;b\r\n", 0],
    ["latency-budget", "latency=l.jsonl", '{"latency": 99}\n{"latency": 102}\n', 1],
    ["latency-budget", "latency=l.csv", "latency;host\n1.234;a\n", 4],
    ["document-formats", "document=d.pdf", readFileSync(join(documents, "terms.pdf")), 0],
    ["document-formats", "document=d.xlsx", readFileSync(join(documents, "totals.xlsx")), 0],
    ["document-formats", "document=d.pdf", "not a PDF", 4],
    ["document-formats", "document=d.txt", "x".repeat(65_537), 2],
  ] as const)("%s judges %s (case %#)", async ([card, input, content, code], { scratch, expect }) => {
    const project = scratch({ [input.split("=")[1]]: content });

    expect(await project.run("verify", join(wyrd, `${card}.yaml`), "--input", input)).toMatchObject({ code });
  });

  test("the report gives a drift check's figures", async ({ scratch, expect }) => {
    const project = scratch({ "l.csv": "latency\n100\n151\n" });
    const { stdout } = await project.run(
      "verify",
      join(wyrd, "latency-budget.yaml"),
      "--input",
      "latency=l.csv",
    );

    expect(stdout).toMatch(/latency +125\.5 +100 +drift/);
  });
});
