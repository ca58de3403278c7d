import assert from "node:assert/strict";
import { Readable } from "node:stream";
import fc from "fast-check";
import { canonicalJson, computeDigest } from "../../../src/core/digest.ts";
import { isTooDeep } from "../../../src/core/json-depth.ts";
import { auditExport } from "../../../src/journal/export.ts";
import { altered, edited, jsonPieces } from "../inputs.ts";
import type { Specimen } from "../specimen.ts";
import { type Parser, type Target, target } from "../target.ts";
import { repeatsKey } from "./scanners.ts";

async function passes(text: string): Promise<boolean> {
  return (await auditExport(Readable.from(text.split("\n")))).findings.length === 0;
}

export const exportParsers: readonly Parser[] = [
  { name: "exports", pieces: [...jsonPieces, '{"journal":"a","hash":"a","a":', "\n"], read: passes },
];

export interface Chain {
  readonly events: readonly object[];
  readonly head: { readonly count: number; readonly hash: string };
}

/** The events with one of them altered, and then chained afresh, as whoever holds a journal can do. */
export function forged(exported: readonly string[]): fc.Arbitrary<Chain> {
  const lines = exported.slice(0, -1);
  const altering = lines.map((line, at) => altered(JSON.parse(line)).map((text) => lines.with(at, text)));

  return fc
    .oneof(...altering, fc.shuffledSubarray(lines, { minLength: 1 }), fc.subarray(lines, { minLength: 1 }))
    .map(chained)
    .filter((chain) => chain !== undefined);
}

function chained(lines: readonly string[]): Chain | undefined {
  let prev: string | null = null;

  try {
    const events = lines.map((line, index) => {
      const event = { ...JSON.parse(line), seq: index + 1, prev, hash: undefined };
      prev = computeDigest(canonicalJson(event));

      return { ...event, hash: prev };
    });

    return lines.some(isTooDeep) ? undefined : { events, head: { count: events.length, hash: String(prev) } };
  } catch {
    // What has no canonical form has no hash either.
    return undefined;
  }
}

export function exportTargets({ exported }: Specimen): Target[] {
  const lines = [...exported];
  const values = lines.map((line) => JSON.parse(line));
  const inOneLine = (change: (line: string) => fc.Arbitrary<string>): fc.Arbitrary<string> =>
    fc.oneof(...lines.map((line, at) => change(line).map((text) => lines.with(at, text).join("\n"))));

  const damaged = fc.oneof(
    fc.constant(lines.join("\n")),
    edited(lines.join("\n"), jsonPieces),
    inOneLine((line) => altered(JSON.parse(line))),
    inOneLine((line) =>
      fc.constantFrom(...Object.keys(JSON.parse(line))).map((key) => `{"${key}":0,${line.slice(1)}`),
    ),
    fc.shuffledSubarray([...lines, ...lines]).map((some) => some.join("\n")),
  );

  return [
    target("exports: pass only if they say what was exported", damaged, async (text) => {
      if (!(await passes(text))) return assert.notEqual(text, lines.join("\n"));

      const read = text.split("\n").flatMap((line) => line.trim() || []);
      assert.deepEqual(
        read.map((line) => JSON.parse(line)),
        values,
      );
      assert(!read.some(repeatsKey), "a line has a key twice, so another reader may see another event");
    }),

    target(
      "exports: a forged chain gets findings or none, and no error",
      forged(lines),
      ({ events, head }) => {
        const end = { ...values.at(-1), count: head.count, head: head.hash };

        return passes([...events, end].map((event) => JSON.stringify(event)).join("\n"));
      },
    ),
  ];
}
