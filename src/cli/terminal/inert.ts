/** Whatever moves a cursor, reorders text or takes no room. */
const unseen = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const unseenRuns = new RegExp(`(?:(?![\\t\\n])${unseen.source}){1,4096}`, "gu");

/** Most text is plain, and this test is many times quicker than those above. */
const beyondPlain = /[^\t\n -~]/;

/** Only for tidiness: a sequence that this misses still loses its escape character. */
const sequences =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;

/** CI services obey `##[error]`, `##vso[…]` and the like anywhere in a line. */
const ciCommand = /##(?=\w{0,10}\[)/g;

const names: Readonly<Record<string, string>> = { "\n": "LF", "\r": "CR", "\x1b": "ESC" };

/** Text as one line, with everything that would not be seen spelled out, as `<ESC>` or `<U+202E>`. */
export function visible(text: string): string {
  const spelled = /[^ -~]/.test(text) ? text.replace(unseen, spell) : text;

  return spelled.replace(ciCommand, "#<U+0023>");
}

function spell(character: string): string {
  if (character === "\t") return character;

  const point = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return `<${names[character] ?? `U+${point}`}>`;
}

/** A program's output with only its text, tabs and line feeds left. A carriage return ends a line. */
export function stripped(text: string): string {
  const plain = beyondPlain.test(text)
    ? text.replace(sequences, "").replace(/\r\n?/g, "\n").replace(unseenRuns, "")
    : text;

  return plain.replace(ciCommand, "## ");
}

/** The same JSON value, safe to display. It may be a piece of a string, so its end is guarded too. */
export function inertJson(json: string): string {
  const escaped = beyondPlain.test(json) ? json.replace(unseen, escapeForJson) : json;

  return escaped.replace(/#(?=#\w{0,10}(?:\[|$)|$)/g, "\\u0023");
}

function escapeForJson(character: string): string {
  if (character === "\n") return character;

  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}
