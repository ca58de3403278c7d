// Parses YAML text within size limits, and explains its syntax errors. It knows nothing of workflows.

import { Composer, type CST, type Document, Lexer, type LineCounter, Parser, type YAMLError } from "yaml";

/** Something wrong at an offset in the text. */
export interface SyntaxFault {
  readonly offset: number;
  readonly message: string;
}

export interface SyntaxLimits {
  readonly tokens: number;
  readonly depth: number;
  /** One fault more than this is returned at most, so that the caller can tell that there are more. */
  readonly problems: number;
}

export type Syntax = { readonly document: Document } | { readonly faults: readonly SyntaxFault[] };

/** `uniqueKeys` takes quadratic time, so duplicates are found later, with merge keys and aliases. */
const options = { schema: "core", uniqueKeys: false, merge: false, resolveKnownTags: false } as const;

export function parseSyntax(text: string, lines: LineCounter, limits: SyntaxLimits): Syntax {
  const tokens = parseTokens(text, lines, limits);
  if (!Array.isArray(tokens)) return { faults: [tokens] };

  const [document, second] = composeDocuments(tokens, text.length);
  if (!document) return { faults: [{ offset: 0, message: "The file holds no YAML document." }] };

  const errors = [...document.errors, ...document.warnings];
  const faults = errors.slice(0, limits.problems + 1).map((error) => explainError(error, text));
  if (second) faults.push({ offset: second.range[0], message: "A second document starts here. Keep one." });

  return faults.length > 0 ? { faults } : { document };
}

/**
 * Composes the first two documents. The library makes an `Error` for each fault and has no option to stop.
 * Stack traces are off meanwhile, because for a flood of faults they would fill the memory.
 */
function composeDocuments(tokens: CST.Token[], length: number): (Document.Parsed | undefined)[] {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;

  try {
    const [first, second] = new Composer(options).compose(tokens, true, length);
    return [first, second];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Lexing takes a fraction of the time of parsing, so too long a file is refused before any of it is parsed. */
function splitLexemes(text: string, maxTokens: number): string[] | undefined {
  const lexemes: string[] = [];

  for (const lexeme of new Lexer().lex(text)) {
    if (lexemes.push(lexeme) > maxTokens) return undefined;
  }

  return lexemes;
}

/** Drives the parser by hand, to stop at a limit before the whole text is in memory as a tree. */
function parseTokens(text: string, lines: LineCounter, limits: SyntaxLimits): CST.Token[] | SyntaxFault {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  const lexemes = splitLexemes(text, limits.tokens);

  lines.addNewLine(0);
  if (!lexemes) {
    const most = limits.tokens.toLocaleString("en-US");
    return { offset: 0, message: `The file has more than ${most} YAML tokens. Move long lists to files.` };
  }

  for (const lexeme of lexemes) {
    for (const token of parser.next(lexeme)) tokens.push(token);

    const { offset, stack } = parser;
    if (stack.length > limits.depth) {
      return { offset, message: `The file is nested more than ${limits.depth} levels deep. Flatten it.` };
    }
  }

  return [...tokens, ...parser.end()];
}

function explainError({ code, message, pos: [offset] }: YAMLError, text: string): SyntaxFault {
  const around = text.slice(Math.max(0, offset - 3), offset + 3);
  const said = `Invalid YAML: ${message.slice(0, 200).replace(/\p{C}/gu, " ")}.`;

  if (code === "TAG_RESOLVE_FAILED") return { offset, message: `${said} Quote text that starts with !.` };
  if (/^[^\n]*\u00a0/.test(text.slice(offset, offset + 200))) {
    return { offset, message: `${said} The line holds a no-break space: type a plain one.` };
  }
  if (code === "TAB_AS_INDENT" || /^ *\t/.test(readLine(text, offset))) {
    return { offset, message: `${said} The line is indented with tabs: use spaces.` };
  }
  if (readLine(text, offset).startsWith("```")) {
    return { offset, message: `${said} The line is a Markdown fence: remove it.` };
  }
  if (around.includes("${{")) return { offset, message: `${said} Inside [ ] or { }, quote a template.` };
  if (code === "BLOCK_AS_IMPLICIT_KEY") {
    return { offset, message: `${said} Check the indentation, and quote text that holds ": ".` };
  }

  return { offset, message: said };
}

function readLine(text: string, offset: number): string {
  const start = text.lastIndexOf("\n", offset) + 1;

  return text.slice(start, start + 200);
}
