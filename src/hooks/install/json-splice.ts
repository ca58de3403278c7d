// Edits JSON text in place, keeping the user's formatting. Removing what was appended restores the text
// exactly.

import stripJsonComments from "strip-json-comments";
import { isMap, isScalar, isSeq, type ParsedNode, parseDocument } from "yaml";

export type JsonPath = readonly (string | number)[];

interface Member {
  readonly key: unknown;
  readonly start: number;
  readonly end: number;
  readonly value: ParsedNode;
}

/** Adds the value to the end of the array at `path`, or under `key` to the object there. */
export function appendToJson(text: string, path: JsonPath, value: unknown, key?: string): string {
  const node = findNode(text, path);
  const last = listMembers(node).at(-1);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /\n([ \t]+)\S/.exec(text)?.[1] ?? (/^\s*\{\s*\}\s*$/.test(text) ? "  " : "");
  const breakAt = (depth: number): string => (unit ? eol + unit.repeat(depth) : "");

  const label = key === undefined ? "" : `${JSON.stringify(key)}:${unit ? " " : ""}`;
  const item = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", breakAt(path.length + 1));
  const at = last?.end ?? node.range[0] + 1;

  return text.slice(0, at) + (last ? `,${item}` : item + breakAt(path.length)) + text.slice(at);
}

/** Removes the array item or object member at `path`. */
export function removeFromJson(text: string, path: JsonPath): string {
  const parent = findNode(text, path.slice(0, -1));
  const items = listMembers(parent);
  const index = items.findLastIndex(({ key }) => key === path.at(-1));
  const { start, end } = items[index] as Member;
  const [before, after] = [items[index - 1], items[index + 1]];

  if (before) return text.slice(0, before.end) + text.slice(end);
  if (after) return text.slice(0, start) + text.slice(after.start);

  // It was the only item. Also remove the line break that appending added, but keep any whitespace after
  // that.
  const gap = text.slice(parent.range[0] + 1, start);
  const indent = gap.replace(/^\r?\n/, "");
  const closing = gap.slice(0, gap.length - indent.length / path.length);
  const rest = text.startsWith(closing, end) ? end + closing.length : parent.range[1] - 1;

  return text.slice(0, parent.range[0] + 1) + text.slice(rest);
}

/**
 * Uses the YAML parser, which reads JSON and reports offsets. Comments become spaces. As in `JSON.parse`, the last of two equal keys
 * wins.
 */
function findNode(text: string, path: JsonPath): ParsedNode {
  const root = parseDocument(stripJsonComments(text).replace(/[\t\r\n]/g, " "), { uniqueKeys: false })
    .contents as ParsedNode;

  return path.reduce(
    (node, step) => (listMembers(node).findLast(({ key }) => key === step) as Member).value,
    root,
  );
}

function listMembers(node: ParsedNode): Member[] {
  if (isSeq(node))
    return node.items.map((value, key) => ({ key, value, start: value.range[0], end: value.range[1] }));
  if (!isMap(node)) return [];

  return node.items.flatMap(({ key, value }) =>
    value && isScalar(key) ? { key: key.value, value, start: key.range[0], end: value.range[1] } : [],
  );
}
