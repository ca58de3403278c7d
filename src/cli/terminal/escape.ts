// Escapes untrusted text, so that it cannot control a terminal or a CI log, or hide from the reader.
/** Whatever moves a cursor, reorders text or takes no room. */
const invisible = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const invisibleRuns = new RegExp(`(?:(?![\\t\\n])${invisible.source}){1,4096}`, "gu");

/** Most text is plain, and this test is many times quicker than those above. */
const notPlainAscii = /[^\t\n -~]/;

/** Only for tidiness: a sequence that this misses still loses its escape character. */
const escapeSequences =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;

/** CI services obey `##[error]`, `##vso[…]` and the like anywhere in a line. */
const ciCommand = /##(?=\w{0,10}\[)/g;

const names: Readonly<Record<string, string>> = { "\n": "LF", "\r": "CR", "\x1b": "ESC" };

/** Text as one line, with everything that would not be seen spelled out, as `<ESC>` or `<U+202E>`. */
export function escapeForTerminal(text: string): string {
  const spelled = /[^ -~]/.test(text) ? text.replace(invisible, nameCharacter) : text;

  return spelled.replace(ciCommand, "#<U+0023>");
}

function nameCharacter(character: string): string {
  if (character === "\t") return character;

  const point = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return `<${names[character] ?? `U+${point}`}>`;
}

/** A program's output with only its text, tabs and line feeds left. A carriage return ends a line. */
export function stripControlCodes(text: string): string {
  const plain = notPlainAscii.test(text)
    ? text.replace(escapeSequences, "").replace(/\r\n?/g, "\n").replace(invisibleRuns, "")
    : text;

  return plain.replace(ciCommand, "## ");
}

/** The same JSON value, safe to display. It may be a piece of a string, so its end is guarded too. */
export function escapeJsonForTerminal(json: string): string {
  const escaped = notPlainAscii.test(json) ? json.replace(invisible, escapeForJson) : json;

  return escaped.replace(/#(?=#\w{0,10}(?:\[|$)|$)/g, "\\u0023");
}

function escapeForJson(character: string): string {
  if (character === "\n") return character;

  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}
