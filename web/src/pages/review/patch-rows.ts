export interface PatchRow {
  readonly kind: "added" | "removed" | "same" | "note";
  readonly before?: number;
  readonly after?: number;
  readonly text: string;
}

// Splits a very long line into several rows, so that only its visible part is rendered.
const pieces = /.{1,1000}/gsu;

/** Parses a unified diff into rows. With `whole`, the patch lists unchanged content as added lines. */
export function parsePatchRows(patch: string, whole: boolean): readonly PatchRow[] {
  const rows: PatchRow[] = [];
  let before = 0;
  let after = 0;

  for (const line of patch.split("\n").slice(0, -1)) {
    const hunk = /^@@ -(\d+),\d+ \+(\d+),/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];

    if (hunk || line.startsWith("\\")) {
      if (!whole) rows.push({ kind: "note", text: line });
      continue;
    }

    const kind = line.startsWith("-") ? "removed" : line.startsWith("+") && !whole ? "added" : "same";
    const [text = "", ...rest] = line.slice(1).match(pieces) ?? [];

    rows.push({
      kind,
      text,
      before: line.startsWith("+") ? undefined : before++,
      after: line.startsWith("-") ? undefined : after++,
    });
    for (const more of rest) rows.push({ kind, text: more });
  }

  return rows;
}
