export type PromptPart =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "value" | "media"; readonly name: string };

const placeholder = /\{\{ *([a-zA-Z_]\w*) *\}\}|\$\{(media:)?([a-zA-Z_]\w*)\}/g;

/** Splits a prompt's text at `{{name}}`, `${name}` and `${media:name}`. Any other braces are plain text. */
export function splitPlaceholders(text: string): readonly PromptPart[] {
  const parts: PromptPart[] = [];
  let end = 0;

  for (const match of text.matchAll(placeholder)) {
    const [whole, doubled, media, single] = match;

    if (match.index > end) parts.push({ kind: "text", text: text.slice(end, match.index) });
    parts.push({ kind: media ? "media" : "value", name: doubled ?? single ?? "" });
    end = match.index + whole.length;
  }

  if (end < text.length) parts.push({ kind: "text", text: text.slice(end) });
  return parts;
}
