// Writes descriptions from the code as Markdown.

export const code = (text: string): string => `\`${text}\``;

/** A description as a sentence, with the characters that Markdown would act on escaped outside code. */
export function formatSentence(text: string): string {
  const escaped = text.replace(/`[^`]*`|[*<$]/g, (found) => (found.length > 1 ? found : `\\${found}`));

  return /[.?]$/.test(escaped) ? escaped : `${escaped}.`;
}

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function formatTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const formatRow = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

  return [formatRow(head), `|${"---|".repeat(head.length)}`, ...rows.map(formatRow)].join("\n");
}
