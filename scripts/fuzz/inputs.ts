import fc from "fast-check";

export function joined(pieces: readonly string[], maxLength: number): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));
}

const oddities = ["\0", "\r", "\n", " ", "\ufeff", "\ud800", "\u0085", "\u2028", "é", "😀", "__proto__"];

/** Text made of a parser's own pieces, with some that no parser expects. */
export function soup(pieces: readonly string[], maxLength: number): fc.Arbitrary<string> {
  return joined([...pieces, ...pieces, ...oddities], maxLength);
}

const edit = fc.record({
  at: fc.noBias(fc.nat()),
  kind: fc.constantFrom("insert", "replace", "cut", "repeat", "flip", "end"),
  length: fc.integer({ min: 1, max: 40 }),
});

/** `text` after a few small edits. */
export function edited(text: string, pieces: readonly string[]): fc.Arbitrary<string> {
  const edits = fc.array(fc.tuple(edit, soup(pieces, 2)), { minLength: 1, maxLength: 3 });

  return edits.map((all) =>
    all.reduce((current, [{ at, kind, length }, piece]) => {
      const head = current.slice(0, at % (current.length + 1));
      const tail = current.slice(head.length);
      const tails = {
        insert: piece + tail,
        replace: piece + tail.slice(1),
        cut: tail.slice(length),
        repeat: tail.slice(0, length) + tail,
        flip: String.fromCharCode(tail.charCodeAt(0) ^ (1 << (length % 7))) + tail.slice(1),
        end: "",
      };

      return head + tails[kind];
    }, text),
  );
}

/** As text, since some of them cannot be printed from a value. */
const oddJson = fc.oneof(
  fc.json({ maxDepth: 2 }),
  fc.constantFrom(
    ...["null", "[]", "{}", '""', "-1", "0.5", "1e999", "true", '"\\ud800"', '"__proto__"', '"constructor"'],
    ...['{"toString":0}', '[{"toString":0}]', '{"__proto__":{"length":1}}', '{"length":1e9}'],
    "[".repeat(20_000) + "]".repeat(20_000),
  ),
);

/** The JSON of `value`, with another value in one or two of its places. */
export function altered(value: unknown): fc.Arbitrary<string> {
  let places = 0;
  JSON.stringify(value, (_, member) => ++places && member);

  const change = fc.tuple(fc.noBias(fc.integer({ min: 1, max: places })), oddJson);

  return fc.array(change, { minLength: 1, maxLength: 2 }).map((changes) => {
    const odd = new Map(changes);
    let place = 0;

    return JSON.stringify(value, (_, member) => (odd.has(++place) ? `<${place}>` : member)).replace(
      /"<(\d+)>"/g,
      (whole, at) => odd.get(Number(at)) ?? whole,
    );
  });
}

export const jsonPieces = [
  "{",
  "}",
  "[",
  "]",
  '"',
  ":",
  ",",
  "\\",
  '"a"',
  '"a":',
  '{"a":',
  "1",
  "null",
  "\\u0061",
];

/** Valid JSON as people space and spell it, whose keys are so few that they often repeat. */
export const writtenJson: fc.Arbitrary<string> = fc.letrec<{ value: string }>((tie) => {
  const gap = fc.constantFrom("", "", " ", "\n  ", "\t", "\r\n");
  const letters = [
    "a",
    "b",
    "\\u0061",
    "\\\\",
    '\\"',
    ":",
    "{",
    "]",
    " #",
    "\\/",
    "\x7f",
    "\u0085",
    "\u2028",
  ];
  const text = joined(letters, 2).map((inner) => `"${inner}"`);
  const spaced = (inner: fc.Arbitrary<string>) => fc.tuple(gap, inner, gap).map((parts) => parts.join(""));
  const member = fc.tuple(spaced(text), spaced(tie("value"))).map((pair) => pair.join(":"));

  return {
    value: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.constantFrom("1", "-0", "1E+2", "true", "null"),
      fc.array(spaced(tie("value")), { maxLength: 3 }).map((items) => `[${items.join(",")}]`),
      fc.array(member, { maxLength: 4 }).map((members) => `{${members.join(",")}}`),
    ),
  };
}).value;
