import Papa from "papaparse";

export const sampleLength = 64 * 1024;

// A tie goes to the earlier one: commas are the likeliest to be part of the values.
const separators = ["\t", ";", ",", "|"];

/** The line with which a file tells Excel its separator. */
const hint = /^\uFEFF?"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n|$)/i;

/**
 * The separator of a CSV file that starts with `text`, and the length of its `sep=` line, or 0.
 * `namesFound` counts the wanted columns that a separator brings out, which outweighs the shape of the rows.
 */
export function separatorOf(
  text: string,
  namesFound: (separator: string) => number = () => 0,
): { separator: string; skip: number } {
  const stated = hint.exec(text);
  if (stated) return { separator: stated[1] as string, skip: stated[0].length };

  const sample = text.slice(0, sampleLength);
  const [best] = separators
    .map((separator) => ({ ...fitOf(sample, separator), names: namesFound(separator) }))
    .filter(
      ({ separator, names, splitsMost }) =>
        names > 0 || separator === "," || (splitsMost && separator !== "|"),
    )
    .sort((a, b) => b.names - a.names || b.split - a.split || b.alike - a.alike || b.width - a.width);

  return { separator: best?.separator ?? ",", skip: 0 };
}

/** How many rows a separator splits, and how many of those have the commonest width. */
function fitOf(sample: string, separator: string) {
  const options = { delimiter: separator, preview: 100, skipEmptyLines: true };
  const data = sample.includes(separator) ? Papa.parse<string[]>(sample, options).data : [];
  const counts = new Map<number, number>();

  const split = data.filter((row) => row.length > 1);
  for (const { length } of split) counts.set(length, (counts.get(length) ?? 0) + 1);

  const [width, alike] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [1, 0];

  return { separator, splitsMost: split.length * 2 > data.length, split: split.length, alike, width };
}
