import { readFileSync } from "node:fs";

/** A page of docs/reference, or only its text from `heading` on, such as "## Callbacks". */
export function readReference(page: string, heading?: string): string {
  const text = readFileSync(new URL(`../../docs/reference/${page}.md`, import.meta.url), "utf8");
  if (heading === undefined) return text;

  const start = text.indexOf(`\n${heading}\n`);
  if (start < 0) throw new Error(`docs/reference/${page}.md has no heading "${heading}".`);

  return text.slice(start);
}
