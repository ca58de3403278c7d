import type { Answer, Site } from "../site.ts";
import { KiB, MiB, nested, sized, type Trial, times } from "../trial.ts";

export function card(spec: object): object {
  return { apiVersion: "proviso/v1", kind: "Verifier", metadata: { name: "limits", version: "1.0.0" }, spec };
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

export function coding(inline: string, id = "code"): object {
  return {
    id,
    action: { kind: "code", runtime: "javascript", entrypoint: "main", inputs: {}, source: { inline } },
  };
}

function matching(pattern: string): object {
  return card({
    ...plain,
    requirements: [asserting("inputs.a", { operator: { kind: "matches_regex", pattern } })],
  });
}

function dataset(site: Site, name: string, rows: string): Promise<Answer> {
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
];
