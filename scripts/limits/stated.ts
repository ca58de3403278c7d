import { readFileSync } from "node:fs";
import { cardFigures } from "./figures/cards.ts";
import { runFigures } from "./figures/runs.ts";
import { serverFigures } from "./figures/server.ts";

/** By the first cell of its row in docs/reference/limits.md. */
export const figures = { ...runFigures, ...cardFigures, ...serverFigures };

export type Limit = keyof typeof figures;

export const page = readFileSync(new URL("../../docs/reference/limits.md", import.meta.url), "utf8");

/** Where the tables of limits and the code's constants differ, either way. */
export function disagreementsWith(text: string): string[] {
  const rows = [...text.matchAll(/^\| ([^|]+) \| (\d[^|]*) \| [^|]+ \|$/gm)];
  const stated = rows.map(([, name, figure]) => `${name}: ${figure}`);
  const coded = Object.entries(figures).map(([name, figure]) => `${name}: ${figure.text}`);

  return [
    ...stated.filter((row) => !coded.includes(row)).map((row) => `Only docs/reference/limits.md has ${row}`),
    ...coded.filter((row) => !stated.includes(row)).map((row) => `Only the code has ${row}`),
  ];
}
