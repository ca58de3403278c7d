import type { Answer, Site } from "../site.ts";
import { KiB, MiB, type Trial, times } from "../trial.ts";
import { asserting, card, code, coding, plain, verify } from "./cards.ts";

function call(site: Site, body: string): Promise<Answer> {
  const steps = [coding(`function main() { ${body} }`)];
  const requirements = [asserting("steps.code.output")];

  return verify(site, card({ ...plain, steps, requirements, context_capture: "hash" }));
}

export const codeTrials: readonly Trial[] = [
  {
    limit: "Time of a call, unless `timeout_seconds` is set",
    usual: 50,
    refusal: /inconclusive.*(timed out|longer than|within)/s,
    waits: true,
    bring: (size, site) =>
      call(site, `for (const end = Date.now() + ${size * 1.1}; Date.now() < end; ); return 1;`),
  },
  {
    limit: "Memory in the interpreter",
    usual: 10 * MiB,
    refusal: /inconclusive.*of memory/s,
    bring: (size, site) => call(site, `return new Uint8Array(${size}).fill(1).length;`),
  },
  {
    limit: "The result of a call",
    usual: 100 * KiB,
    refusal: /inconclusive.*result is larger/s,
    bring: (size, site) => call(site, `return "a".repeat(${size - 2});`),
  },
  {
    limit: "Levels of nesting in that result",
    usual: 5,
    refusal: /inconclusive.*deep/s,
    bring: (size, site) => call(site, `return JSON.parse("[".repeat(${size}) + "]".repeat(${size}));`),
  },
  {
    limit: "Characters printed",
    usual: 10_000,
    refusal: /inconclusive.*printed more/s,
    bring: (size, site) => call(site, `console.log("a".repeat(${size})); return 1;`),
  },
  {
    limit: "Citations in a verdict",
    usual: 10,
    refusal: /inconclusive.*more than 1000 citations/s,
    bring(size, site) {
      const citations = times(size, () => ({ slot: "a", locator: { json_pointer: "" } }));
      const inline = `function main() { return ${JSON.stringify({ outcome: "passed", reason: "a", citations })}; }`;
      const requirements = [
        { id: "holds", statement: "It holds.", check: code({ inline }, { a: "inputs.a" }) },
      ];

      return verify(site, card({ ...plain, requirements }));
    },
  },
];
