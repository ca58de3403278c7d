import assert from "node:assert/strict";
import fc from "fast-check";
import Papa from "papaparse";
import { parseDocument } from "yaml";
import { readModelJson } from "../../../src/agents/model-json.ts";
import { readJson } from "../../../src/core/exact-json.ts";
import { isTooDeep, maxJsonDepth } from "../../../src/core/json-depth.ts";
import { detectSeparator } from "../../../src/documents/csv/separator.ts";
import { joined, jsonPieces, writtenJson } from "../inputs.ts";
import { type Parser, type Target, target } from "../target.ts";

/** By another parser: JSON on one line is YAML, which forbids a repeated key. */
export function repeatsKey(json: string): boolean {
  return parseDocument(json.replace(/[\t\r\n]/g, " ")).errors.some(({ code }) => code === "DUPLICATE_KEY");
}

function depthOf(value: unknown): number {
  return typeof value === "object" && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
}

export const scannerParsers: readonly Parser[] = [
  {
    name: "JSON scanners",
    pieces: jsonPieces,
    read: (text) => [isTooDeep(text), readModelJson(text), readJson(text)],
  },
  {
    name: "separators",
    pieces: [",", ";", "\t", "|", '"', "\n", "\r\n", "a", "sep="],
    read: (text) => detectSeparator(text),
  },
];

const cell = joined(["a", "1", " ", '"', "\n", "é"], 3);

const tables = fc
  .integer({ min: 2, max: 5 })
  .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1 }))
  .map((rows) => [(rows[0] ?? []).map((_, index) => `column${index}`), ...rows]);

export const scannerTargets: readonly Target[] = [
  target("JSON scanners: find a repeated key where a YAML parser does", writtenJson, (json) => {
    assert.equal("guess" in readJson(json), repeatsKey(json));
    assert.equal("fault" in readModelJson(json), repeatsKey(json));
  }),

  target(
    "JSON scanners: measure the depth that JSON.parse builds",
    fc.tuple(writtenJson, fc.nat(5)),
    ([json, room]) => {
      fc.pre(!repeatsKey(json));
      const around = maxJsonDepth - room;

      assert.equal(
        isTooDeep("[".repeat(around) + json + "]".repeat(around)),
        depthOf(JSON.parse(json)) > room,
      );
    },
  ),

  target(
    "separators: find the one that a table was written with",
    fc.tuple(tables, fc.constantFrom(",", ";", "\t"), fc.constantFrom("\n", "\r\n")),
    ([rows, delimiter, newline]) =>
      assert.equal(detectSeparator(Papa.unparse(rows, { delimiter, newline })), delimiter),
  ),
];
