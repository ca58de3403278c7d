// Parses durations such as `30s` and `1h30m`.

const unitMs = [86_400_000, 3_600_000, 60_000, 1000, 1];

const amount = String.raw`(\d{1,12}(?:\.\d{1,6})?)`;

/** Each unit at most once, largest first. */
export const durationPattern = new RegExp(
  `^(?=\\d)(?:${amount}d)?(?:${amount}h)?(?:${amount}m)?(?:${amount}s)?(?:${amount}ms)?$`,
);

/** The milliseconds in `500ms`, `30s`, `1h30m` or `2d`, or `undefined` if `text` is no duration. */
export function parseDuration(text: string): number | undefined {
  const match = durationPattern.exec(text);
  if (!match) return undefined;

  return Math.round(unitMs.reduce((sum, ms, index) => sum + ms * Number(match[index + 1] ?? 0), 0));
}
