import Papa from "papaparse";
import { separatorLine } from "./records.ts";

export const sampleLength = 64 * 1024;

// In a tie the earlier one wins. The comma comes late because it is the likeliest to be part of a value.
const separators = ["\t", ";", ",", "|"];

/**
 * Detects the separator of a CSV file that starts with `text`. A `sep=` line decides. Next in weight is
 * `countNames`, the number of wanted columns that a separator finds, and last the shape of the rows.
 */
export function detectSeparator(text: string, countNames: (separator: string) => number = () => 0): string {
  const stated = separatorLine.exec(text)?.[1];
  if (stated) return stated;

  const sample = text.slice(0, sampleLength);
  const [best] = separators
    .map((separator) => ({ ...measureFit(sample, separator), names: countNames(separator) }))
    .filter(
      ({ separator, names, splitsMost }) =>
        names > 0 || separator === "," || (splitsMost && separator !== "|"),
    )
    .sort((a, b) => b.names - a.names || b.split - a.split || b.alike - a.alike || b.width - a.width);

  return best?.separator ?? ",";
}

/** Counts the rows that a separator splits, and how many of those have the most common width. */
function measureFit(sample: string, separator: string) {
  const options = { delimiter: separator, preview: 100, skipEmptyLines: true };
  const data = sample.includes(separator) ? Papa.parse<string[]>(sample, options).data : [];
  const counts = new Map<number, number>();

  const split = data.filter((row) => row.length > 1);
  for (const { length } of split) counts.set(length, (counts.get(length) ?? 0) + 1);

  const [width, alike] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [1, 0];

  return { separator, splitsMost: split.length * 2 > data.length, split: split.length, alike, width };
}
