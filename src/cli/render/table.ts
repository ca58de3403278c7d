import { visible } from "../terminal/inert.ts";
import type { Style, Tone } from "../terminal/style.ts";
import { widthOf } from "../terminal/wrap.ts";
import { markOf } from "./marks.ts";

export interface Cell {
  readonly text: string;
  readonly tone?: Tone;
}

export function stateCell(state: string): Cell {
  const { symbol, tone } = markOf(state);

  return { text: `${symbol} ${state.replaceAll("_", " ")}`, tone };
}

/** Aligned columns of inert text. A column with nothing in it is left out. */
export function renderTable(
  head: readonly string[],
  body: readonly (readonly Cell[])[],
  style: Style,
): string[] {
  const rows = [head.map((text): Cell => ({ text, tone: "dim" })), ...body].map((row) =>
    row.map(({ text, tone }) => ({ text: visible(text), tone })),
  );

  const columns = head
    .map((_title, index) => ({
      index,
      width: rows.reduce((widest, row) => Math.max(widest, widthOf(row[index]?.text ?? "")), 0),
    }))
    .filter(({ index }) => body.some((row) => row[index]?.text));

  return rows.map((row) =>
    columns
      .map(({ index, width }) => padded(row[index] ?? { text: "" }, width, style))
      .join("  ")
      .trimEnd(),
  );
}

function padded({ text, tone }: Cell, width: number, style: Style): string {
  return (tone ? style.paint(tone, text) : text) + " ".repeat(width - widthOf(text));
}
