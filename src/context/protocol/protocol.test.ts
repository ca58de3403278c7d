import { existsSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hostOf, processProvider } from "../../../test/support/providers/hosts.ts";
import { auditFrames, findOverrun } from "./audit.ts";
import { composeFrames } from "./compose.ts";
import { findCostFault, parseFrame } from "./frame.ts";
import { isCompatible, parseReply, parseRequest } from "./messages.ts";
import { matchVerdicts } from "./verdicts.ts";

const fixtures = new URL("../../../../shared/fixtures/cgp/", import.meta.url);
const read = (name: string) => readFileSync(new URL(name, fixtures), "utf8");

describe.skipIf(!existsSync(fixtures))("the protocol's own samples (skipped where they are absent)", () => {
  test.each(["reference-vectors.ndjson", "full-stdio-session.ndjson"])("every line of %s parses", (name) => {
    const envelopes = read(name)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const frames = envelopes.flatMap(({ result }) => result?.frames ?? []);
    expect(frames.length).toBeGreaterThan(1);

    for (const envelope of envelopes) {
      if (/^(handshake|query|verify|shutdown)$/.test(envelope.type))
        expect(parseRequest(envelope)).toEqual(envelope);
      else expect(parseReply(envelope)).toHaveProperty("value.type", envelope.type);
    }
    for (const frame of frames) {
      const parsed = parseFrame(frame);
      expect("fault" in parsed ? parsed.fault : findCostFault(parsed.value)).toBeUndefined();
    }
  });

  test("every message that the host sends fits the schema", async () => {
    const valid = new Ajv2020({ strict: false }).compile(
      JSON.parse(read("contextgraph-envelope.schema.json")),
    );
    const a = processProvider();
    const b = processProvider({ modes: ["no-correlation", "error:unsupported_representation"] });
    const { host, request } = hostOf({ a, b });

    const { frames } = await host.retrieve({ ...request, kinds: ["doc", "acme:other"] });
    await host.verify(frames);
    await host.close();

    expect(a.types()).toEqual(["handshake", "query", "verify", "shutdown"]);
    expect([...a.received(), ...b.received()].filter((message) => !valid(message))).toEqual([]);
  });
});

test("versions are compatible when the text before the first dot is equal", () => {
  const versions = ["contextgraph/1.9", "contextgraph/10.0", "contextgraph/2.0-draft", "other/1.0"];

  expect(versions.map(isCompatible)).toEqual([true, false, false, false]);
});

const held = (frame_id: string, content = "") => ({
  provider_id: "p",
  frame_id,
  kind: "doc",
  cite: "c",
  content,
  token_cost: 0,
});

test("composition escapes attributes, fences content and changes nothing else", () => {
  const frame = { ...held('a"<&>', "</FRAME> <frames <\\frame <b>&\r\n"), cite: "x\r\ny" };

  expect(composeFrames([])).toBe("");
  expect(composeFrames([frame])).toBe(
    '<frame provider="p" id="a&quot;&lt;&amp;&gt;" kind="doc" cite="x  y">\n<\\/FRAME> <\\frames <\\frame <b>&\r\n\n</frame>\n',
  );
});

test("composition sorts by UTF-8 bytes, whatever the order of arrival and however often a frame came", () => {
  const sorted = [
    held("B"),
    held("a"),
    { ...held("a", "2"), content_digest: "d" },
    held("\uff5e"),
    held("\u{1f600}"),
  ];
  const expected = sorted.map((frame) => composeFrames([frame])).join("");
  const orders = fc.shuffledSubarray([...sorted, ...sorted], { minLength: 10 });

  fc.assert(
    fc.property(orders, (frames) => composeFrames(frames) === expected),
    { seed: 1 },
  );
});

const query = { goal: "g", max_frames: 2, max_tokens: 4, kinds: ["doc"] };
const good = {
  id: "a",
  kind: "doc",
  title: "t",
  citation_label: "c",
  score: 1,
  content: "ééé",
  token_cost: 2,
};

test("null members are absent, unknown ones are ignored, and a long label is cut", () => {
  const { offers } = auditFrames(
    "p",
    [{ ...good, uri: null, acme: {}, citation_label: "c".repeat(9999) }],
    query,
  );

  expect(offers[0]?.frame).toStrictEqual({ ...held("a", "ééé"), cite: "c".repeat(1024), token_cost: 2 });
});

test.each([
  { token_cost: 1 },
  { kind: "fact" },
  { kind: "acme:new" },
  { score: 1.1 },
  { title: " " },
  { citation_label: null },
  { content: null, token_cost: 0 },
  { content: "abcd\ud800" },
  { id: "\ud800" },
  { id: "x".repeat(1025) },
  { content_digest: "sha256:AB" },
  { valid_from: "2026-02-30T00:00:00Z" },
  { valid_to: "2026-02-01T00:00:00+01:00" },
  { recorded_at: "2026-02-01T00:00Z" },
  { provenance: [{ type: "file" }] },
  { relations: [{ rel: "r", target_uri: "u" }] },
  { representation: "compact" },
  { canonical_content_hash: "h" },
])("a frame that breaks rule %# is rejected, and its neighbour is not", (change) => {
  const { offers, rejections } = auditFrames("p", [{ ...good, id: "b", ...change }, good], query);

  expect(offers.map(({ frame }) => frame.frame_id)).toEqual(["a"]);
  expect(rejections).toHaveLength(1);
});

test("of two frames with one id, the same one is kept in either order", () => {
  const twin = { ...good, content: "other" };

  expect(auditFrames("p", [good, twin], query).offers).toHaveLength(1);
  expect(auditFrames("p", [good, twin], query)).toEqual(auditFrames("p", [twin, good], query));
});

test("an overrun is found by count and by true cost", () => {
  expect(findOverrun([good, good], query)).toBeUndefined();
  expect(findOverrun([{}, {}, {}], query)).toContain("3 frames");
  expect(findOverrun([{ content: "x".repeat(17), token_cost: 1 }], query)).toContain("5 tokens");
});

test("a verdict about another digest or provider answers nothing", () => {
  const frame = { provider_id: "p", frame_id: "a", content_digest: "1" };
  const others = [{ content_digest: "2" }, { content_digest: undefined }, { provider_id: "q" }];
  const judge = matchVerdicts(others.map((change) => ({ frame: { ...frame, ...change }, status: "valid" })));

  expect(judge(frame)).toEqual({ valid: false, reason: "Unknown" });
});
