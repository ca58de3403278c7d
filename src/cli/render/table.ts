// Lays out a table in aligned columns.
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style, Tone } from "../terminal/style.ts";
import { widthOf } from "../terminal/wrap.ts";
import { findMark } from "./status-line.ts";

export interface Cell {
  readonly text: string;
  readonly tone?: Tone;
}

export function createStateCell(state: string): Cell {
  const { symbol, tone } = findMark(state);

  return { text: `${symbol} ${state.replaceAll("_", " ")}`, tone };
}

/** Cells are escaped. A column with nothing in it is left out. */
export function renderTable(
  head: readonly string[],
  body: readonly (readonly Cell[])[],
  style: Style,
): string[] {
  const rows = [head.map((text): Cell => ({ text, tone: "dim" })), ...body].map((row) =>
    row.map(({ text, tone }) => ({ text: escapeForTerminal(text), tone })),
  );

  const columns = head
    .map((_title, index) => ({
      index,
      width: rows.reduce((widest, row) => Math.max(widest, widthOf(row[index]?.text ?? "")), 0),
    }))
    .filter(({ index }) => body.some((row) => row[index]?.text));

  return rows.map((row) =>
    columns
      .map(({ index, width }) => padCell(row[index] ?? { text: "" }, width, style))
      .join("  ")
      .trimEnd(),
  );
}

function padCell({ text, tone }: Cell, width: number, style: Style): string {
  return (tone ? style.paint(tone, text) : text) + " ".repeat(width - widthOf(text));
}
