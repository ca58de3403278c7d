/** Joins words into "a, b, c and 4 more". */
export function formatList(words: readonly string[], most = 5): string {
  const rest = words.length - most;

  return rest > 0 ? `${words.slice(0, most).join(", ")} and ${rest} more` : words.join(", ");
}
