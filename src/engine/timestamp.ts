let last = { second: Number.NaN, text: "" };

/** The time in ISO 8601. Writing a date out is slow, and many steps fit in one second. */
export function timestamp(): string {
  const now = Date.now();
  const ms = now % 1000;
  if (now - ms !== last.second) last = { second: now - ms, text: new Date(now).toISOString().slice(0, -4) };

  return `${last.text}${`${ms}`.padStart(3, "0")}Z`;
}
