import type { Answer, Site } from "../site.ts";
import { KiB, MiB, nested, sized, type Trial, times } from "../trial.ts";
import { workflow } from "./workflows.ts";

export function card(spec: object, kind = "Verifier", name = "limits"): object {
  return { apiVersion: "proviso/v1", kind, metadata: { name, version: "1.0.0" }, spec };
}

export function asserting(path: string, check: object = {}, id = "holds"): object {
  return { id, statement: "It holds.", check: { kind: "assert", path, operator: "is_not_null", ...check } };
}

export const plain = { inputs: { a: { type: "json" } }, requirements: [asserting("inputs.a")] };

export function verify(
  site: Site,
  file: string | object,
  evidence: string | Uint8Array = '"a"',
  name = "a.json",
): Promise<Answer> {
  return site
    .write({ "card.yaml": file, [name]: evidence })
    .proviso("verify", "card.yaml", "--input", `a=${name}`);
}

export function code(source: object, inputs: object = {}): object {
  return { kind: "code", runtime: "javascript", entrypoint: "main", inputs, source };
}

export function coding(inline: string, id = "code"): object {
  return { id, action: code({ inline }) };
}

/** Verifies a card whose checks have `count` files of code, of `size` bytes each. */
function pointing(site: Site, count: number, size: number): Promise<Answer> {
  const verdict =
    '{ outcome: "passed", reason: "a", citations: [{ slot: "a", locator: { json_pointer: "" } }] }';
  const source = `function main() { return ${verdict}; } //`.padEnd(size, "a");
  const requirements = times(count, (at) => ({
    id: `r${at}`,
    statement: "It holds.",
    check: code({ file: `${at}.js` }, { a: "inputs.a" }),
  }));

  site.write(Object.fromEntries(times(count, (at) => [`${at}.js`, source])));
  return verify(site, card({ ...plain, requirements }));
}

function applying(site: Site, kind: string, spec: object): Promise<Answer> {
  site.write({ "proviso.yaml": workflow({ run: "true" }), "card.yaml": card(plain) });

  return site.write({ "other.yaml": card(spec, kind) }).proviso("apply", "other.yaml");
}

function matching(pattern: string): object {
  return card({
    ...plain,
    requirements: [asserting("inputs.a", { operator: { kind: "matches_regex", pattern } })],
  });
}

export function dataset(site: Site, name: string, rows: string | Uint8Array): Promise<Answer> {
  return site
    .write({ "card.yaml": card(plain), [name]: rows })
    .proviso("verify", "card.yaml", "--dataset", name);
}

function traced(site: Site, spans: readonly object[], span_selector = "$.trace_id"): Promise<Answer> {
  const span = { traceId: "1".repeat(32), name: "a", startTimeUnixNano: "1", endTimeUnixNano: "2" };
  const all = spans.map((more, at) => ({ ...span, spanId: String(at + 1).padStart(16, "0"), ...more }));
  const check = { kind: "trace", on: "inputs.a", span_selector, operator: "is_not_null" };

  return verify(
    site,
    card({
      inputs: { a: { type: "trace" } },
      requirements: [{ id: "holds", statement: "It holds.", check }],
    }),
    JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: all }] }] }),
  );
}

export const cardTrials: readonly Trial[] = [
  {
    limit: "Card file",
    usual: 20 * KiB,
    refusal: /CARD_INVALID.*is over/s,
    bring: (size, site) => verify(site, JSON.stringify(card(plain)).padEnd(size)),
  },
  {
    limit: "Steps of a card",
    usual: 5,
    refusal: /CARD_INVALID.*steps/s,
    bring: (size, site) =>
      verify(
        site,
        card({ ...plain, steps: times(size, (at) => coding("function main() { return 1; }", `s${at}`)) }),
      ),
  },
  {
    limit: "Requirements in one list",
    usual: 50,
    refusal: /CARD_INVALID.*requirements/s,
    bring: (size, site) =>
      verify(
        site,
        card({ ...plain, requirements: times(size, (at) => asserting("inputs.a", {}, `r${at}`)) }),
      ),
  },
  {
    limit: "A JSON Schema",
    usual: 5 * KiB,
    refusal: /CARD_INVALID.*is over/s,
    bring(size, site) {
      const properties = Object.fromEntries(times(size / 100, (at) => [`p${at}`, { type: "string" }]));
      const schema = JSON.parse(sized(size, (description) => ({ description, properties })));

      return verify(site, card({ ...plain, inputs: { a: { type: "json", schema } } }), "{}");
    },
  },
  {
    limit: "A pattern",
    usual: 50,
    refusal: /CARD_INVALID.*longer than/s,
    bring: (size, site) => verify(site, matching("a|".padEnd(size, "b"))),
  },
  {
    limit: "Instructions that a pattern compiles to",
    usual: 100,
    refusal: /CARD_INVALID.*too large/s,
    bring: (size, site) => verify(site, matching(`a|${"b{100}".repeat(size / 100)}`)),
  },
  {
    limit: "Those instructions times the text's length",
    usual: 1_000_000,
    refusal: /inconclusive.*too long/s,
    bring: (size, site) => verify(site, matching("a|b{1000}"), JSON.stringify("a".repeat(size / 1000))),
  },
  {
    limit: "A file of evidence",
    usual: MiB,
    refusal: /EVIDENCE_TOO_LARGE.*larger than/s,
    bring: (size, site) =>
      verify(
        site,
        card({ ...plain, context_capture: "hash" }),
        `[${'{"id":1,"name":"a"},'.repeat(size / 20 - 1)}1]`.padEnd(size),
      ),
  },
  {
    limit: "The files of one execution",
    usual: 2 * MiB,
    refusal: /EVIDENCE_TOO_LARGE.*in all/s,
    bring(size, site) {
      const slots = [..."abcdefgh"];
      const inputs = Object.fromEntries(slots.map((slot) => [slot, { type: "media", formats: ["text"] }]));

      site.write({
        "card.yaml": card({ ...plain, inputs }),
        "a.txt": "a".repeat(Math.ceil(size / slots.length)),
      });
      return site.proviso("verify", "card.yaml", ...slots.flatMap((slot) => ["--input", `${slot}=a.txt`]));
    },
  },
  {
    limit: "Levels of nesting in JSON",
    usual: 10,
    refusal: /EVIDENCE_INVALID.*deep/s,
    bring: (size, site) => verify(site, card(plain), nested(size)),
  },
  {
    limit: "A row of a dataset",
    usual: 100 * KiB,
    refusal: /DATASET_INVALID.*row of more than/s,
    bring: (size, site) =>
      dataset(site, "rows.jsonl", `${sized(size + 64 * KiB, (note) => ({ a: 1, note }))}\n`),
  },
  {
    limit: "Rows down to a table's header",
    usual: 3,
    refusal: /DATASET_INVALID/,
    bring: (size, site) => dataset(site, "rows.csv", `${"Title,\n".repeat(size - 1)}a,b\n1,2\n`),
  },
  {
    limit: "Spans in a trace",
    usual: 200,
    refusal: /inconclusive.*spans/s,
    bring: (size, site) =>
      traced(
        site,
        times(size, () => ({})),
      ),
  },
  {
    limit: "Levels of nesting in a span's attribute",
    usual: 2,
    refusal: /inconclusive.*deep/s,
    bring(size, site) {
      const value = times(size, String).reduce<object>((inner) => ({ arrayValue: { values: [inner] } }), {
        intValue: 1,
      });

      return traced(site, [{ attributes: [{ key: "a", value }] }]);
    },
  },
  {
    limit: "Characters in a `span_selector`",
    usual: 60,
    refusal: /CARD_INVALID.*selector/s,
    bring: (size, site) => traced(site, [{}], `${"$['trace_id'".padEnd(size - 1)}]`),
  },
  {
    limit: "A code file or baseline",
    usual: 20 * KiB,
    refusal: /CARD_INVALID.*is over/s,
    bring: (size, site) => pointing(site, 1, size),
  },
  {
    limit: "Files that a card points to",
    usual: 5,
    refusal: /CARD_INVALID.*points to over/s,
    bring: (size, site) => pointing(site, size, 0),
  },
  {
    limit: "Those files together",
    usual: 200 * KiB,
    refusal: /CARD_INVALID.*together/s,
    bring: (size, site) => pointing(site, 8, Math.ceil(size / 8)),
  },
  {
    limit: "Bindings of one owner",
    usual: 5,
    refusal: /CARD_INVALID.*bindings/s,
    bring(size, site) {
      const verifiers = times(size, (at) => ({ verifier: `./v${at}.yaml` }));
      const components = times(Math.ceil(size / 50), (at) => ({
        alias: `c${at}`,
        ref: "./card.yaml",
        verified_by: verifiers.slice(at * 50, at * 50 + 50),
      }));

      site.write(
        Object.fromEntries(times(size, (at) => [`v${at}.yaml`, card(plain, "Verifier", `check-${at}`)])),
      );
      return applying(site, "Service", { components });
    },
  },
  {
    limit: "Characters in an operator's JSON",
    usual: 500,
    refusal: /CARD_INVALID.*Operator has over/s,
    bring(size, site) {
      const spec = sized(size, (body) => ({ kind: "http", method: "post", url: "http://127.0.0.1/", body }));

      return applying(site, "Operator", JSON.parse(spec));
    },
  },
  {
    limit: "Quiet time that ends a group",
    usual: 600_000,
    refusal: /CARD_INVALID.*quiet period/s,
    bring: (size, site) => applying(site, "Trigger", { kind: "group_end", after: `${size}ms` }),
  },
  {
    limit: "Rows of JSON Lines before a required member first appears",
    usual: 5,
    refusal: /DATASET_INVALID/,
    async bring(size, site) {
      const answer = await dataset(site, "rows.jsonl", `${'{"b":1}\n'.repeat(size - 1)}{"a":1}\n`);

      // The rows before it lack their input, so the whole is inconclusive at best.
      return { ...answer, accepted: /"passed": ?1\b/.test(answer.text) };
    },
  },
];
