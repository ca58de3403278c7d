// Splits Python source into tokens, for the rewrites that correct Monty's operators.

const quotes = ['"""', "'''", '"', "'"];
const field = String.raw`\{\{|\{(?!\{)(?:[^{}]|\{[^{}]*\})*\}`;

export const tokens = new RegExp(
  [
    String.raw`#[^\r\n]*|\\\r?\n`,
    ...quotes.map((quote) => String.raw`(?:r?f|fr)${quote}(?:\\[^{]|\\(?=\{)|${field}|[^\\{])*?${quote}`),
    ...quotes.map((quote) => String.raw`${quote}(?:\\.|[^\\])*?${quote}`),
    String.raw`\d[\d_.]*e[-+]\d+|\d+|\p{ID_Continue}+|->|(?:<<|>>|\*\*|//|[-+*/%&|^@<>=!:])=?|[\r\n]|\S`,
  ].join("|"),
  "gisu",
);

/** Matches a token that binds no tighter than a comparison, and so ends the comparison's operand. */
export const operandBoundary =
  /^(?:[,:;\r\n)\]}]|->|\W*=|[<>]|and|or|not|in|is|if|elif|else|for|async|while|lambda|return|yield|assert|raise|from)$/;

/** Replaces `length` characters at an offset with `text`. */
export type SourceEdit = [at: number, text: string, length?: number];

export function applyEdits(source: string, edits: readonly SourceEdit[]): string {
  let result = "";
  let reached = 0;

  for (const [at, text, length = 0] of edits.toSorted(([a], [b]) => a - b)) {
    result += source.slice(reached, at) + text;
    reached = at + length;
  }

  return result + source.slice(reached);
}

/** Applies `rewrite` to the source, and to each expression in its f-strings. */
export function rewriteExpressions(source: string, rewrite: (source: string) => string): string {
  const fields = new RegExp(field, "g");
  const inField = (text: string): string => {
    if (text === "{{") return text;

    const end = findExpressionEnd(text);
    const expression = text.slice(1, end);
    const rewritten = rewriteExpressions(expression, rewrite);
    if (rewritten !== expression && text[end] === "=")
      throw new Error(
        `SyntaxError: the f-string field ${text} cannot use = with an ordering or %. Remove the =`,
      );

    return `{${rewritten}${text.slice(end)}`;
  };

  return rewrite(
    source.replace(tokens, (token) =>
      /^(?:r?f|fr)["']/i.test(token) ? token.replace(fields, inField) : token,
    ),
  );
}

/** Finds where an f-string field's `=`, conversion, format or closing brace starts. */
function findExpressionEnd(text: string): number {
  let depth = 0;

  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (depth === 1 && /^(?::=?|[!=}])$/.test(token)) return index;
    depth += Number(/^[([{]/.test(token)) - Number(/^[)\]}]/.test(token));
  }

  return text.length - 1;
}
