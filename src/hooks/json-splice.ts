import { isMap, isScalar, isSeq, type ParsedNode, parseDocument } from "yaml";

/** Edits of valid JSON that leave every other byte alone. Removing what was appended gives the text back. */

export type Path = readonly (string | number)[];

interface Item {
  readonly key: unknown;
  readonly start: number;
  readonly end: number;
  readonly value: ParsedNode;
}

/** Adds the value to the end of the array at `path`, or under `key` to the object there. */
export function append(text: string, path: Path, value: unknown, key?: string): string {
  const node = nodeAt(text, path);
  const last = itemsOf(node).at(-1);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /\n([ \t]+)\S/.exec(text)?.[1] ?? (/^\s*\{\s*\}\s*$/.test(text) ? "  " : "");
  const breakAt = (depth: number): string => (unit ? eol + unit.repeat(depth) : "");

  const label = key === undefined ? "" : `${JSON.stringify(key)}:${unit ? " " : ""}`;
  const item = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", breakAt(path.length + 1));
  const at = last?.end ?? node.range[0] + 1;

  return text.slice(0, at) + (last ? `,${item}` : item + breakAt(path.length)) + text.slice(at);
}

export function remove(text: string, path: Path): string {
  const parent = nodeAt(text, path.slice(0, -1));
  const items = itemsOf(parent);
  const index = items.findLastIndex(({ key }) => key === path.at(-1));
  const { start, end } = items[index] as Item;
  const [before, after] = [items[index - 1], items[index + 1]];

  if (before) return text.slice(0, before.end) + text.slice(end);
  if (after) return text.slice(0, start) + text.slice(after.start);

  // What follows the line break that `append` closed with was there before.
  const gap = text.slice(parent.range[0] + 1, start);
  const indent = gap.replace(/^\r?\n/, "");
  const closing = gap.slice(0, gap.length - indent.length / path.length);
  const rest = text.startsWith(closing, end) ? end + closing.length : parent.range[1] - 1;

  return text.slice(0, parent.range[0] + 1) + text.slice(rest);
}

/** JSON on one line is YAML, whose parser gives offsets. As in `JSON.parse`, the last of two equal keys counts. */
function nodeAt(text: string, path: Path): ParsedNode {
  const root = parseDocument(text.replace(/[\t\r\n]/g, " "), { uniqueKeys: false }).contents as ParsedNode;

  return path.reduce((node, step) => (itemsOf(node).findLast(({ key }) => key === step) as Item).value, root);
}

function itemsOf(node: ParsedNode): Item[] {
  if (isSeq(node))
    return node.items.map((value, key) => ({ key, value, start: value.range[0], end: value.range[1] }));
  if (!isMap(node)) return [];

  return node.items.flatMap(({ key, value }) =>
    value && isScalar(key) ? { key: key.value, value, start: key.range[0], end: value.range[1] } : [],
  );
}
