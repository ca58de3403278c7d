let last = { ms: Number.NaN, text: "" };

/** The time in ISO 8601. Writing it out is slow, and a step asks several times in one millisecond. */
export function timestamp(): string {
  const ms = Date.now();
  if (ms !== last.ms) last = { ms, text: new Date(ms).toISOString() };

  return last.text;
}
