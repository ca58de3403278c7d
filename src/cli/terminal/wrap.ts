// Wraps and clips lines by their width on the screen.
import widthOf from "fast-string-width";

/**
 * Cuts an escaped line into rows that fit. Left to the terminal, a long line would go on at the
 * margin, without its prefix, where it could pose as one of ours.
 */
export function wrap(line: string, columns: number): string[] {
  if (columns === Number.POSITIVE_INFINITY) return [line];

  const rows: string[] = [];
  let row = "";
  let used = 0;

  for (const character of line.replaceAll("\t", "    ")) {
    const width = character <= "~" ? 1 : widthOf(character);

    if (used + width > columns && row !== "") {
      rows.push(row);
      row = "";
      used = 0;
    }

    row += character;
    used += width;
  }

  return [...rows, row];
}

/** As much of an escaped line as fits in one row. */
export function clip(line: string, columns: number): string {
  const [first = "", ...rest] = wrap(line.slice(0, columns * 4), columns - 1);

  return rest.length > 0 ? `${first}…` : first;
}

export { widthOf };
