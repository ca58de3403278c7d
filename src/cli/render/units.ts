// Formats counts, durations, sizes, times and lists.
export function formatCount(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function formatDuration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;

  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);

  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return formatCount(bytes, "byte");

  const power = Math.min(4, Math.floor(Math.log10(bytes) / 3));
  return `${(bytes / 1000 ** power).toFixed(1)} ${"kMGT"[power - 1]}B`;
}

/** An ISO time in UTC, to the second. */
export function formatTime(time: string): string {
  return time.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC");
}

/** The first few, and how many more there are. */
export function formatShortList(names: readonly string[], most = 3): string {
  const rest = names.length - most;

  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
