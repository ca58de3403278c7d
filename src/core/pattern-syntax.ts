// Translates Rust's regex syntax to RE2's. Syntax that RE2 would read differently is rewritten or refused.

interface Flags {
  readonly unicode: boolean;
  readonly verbose: boolean;
}

/** An atom matches exactly one character. */
type Piece = { readonly atom: string } | { readonly syntax: string };

const escapeToken = String.raw`\\(?:[pPxuU]\{[^}]*\}|[pP].|x\w{2}|u\w{4}|U\w{8}|b\{[a-z-]+\}|.)`;
const classItem = String.raw`${escapeToken}|\[:\^?[a-z]+:\]|&&|--|~~|.`;
const classItems = new RegExp(classItem, "gsu");
const tokens = new RegExp(
  String.raw`${escapeToken}|\[\^?\]?|\(\?(?:<?[=!]|P?<[^>]*>|[a-zA-Z-]*[:)])|\{[\d\s,]*\}|.`,
  "gsu",
);

const word = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}`;
const wordCharacter = new RegExp(String.raw`[${word}\p{Join_Control}]`, "u");
const unicodeClasses: Readonly<Record<string, () => string>> = {
  d: () => String.raw`\p{Nd}`,
  D: () => String.raw`\P{Nd}`,
  s: () => String.raw`\p{White_Space}`,
  S: () => String.raw`\P{White_Space}`,
  w: () => String.raw`${word}\x{200c}\x{200d}`,
  W: () => listRanges(String.raw`[^${word}\p{Join_Control}]`),
};

/**
 * Gives the pattern in RE2's syntax. RE2's `\b` knows only ASCII, so a pattern with `\b` also gets a second
 * form, for text that has an ASCII marker on both sides of each character. In that form each atom consumes a
 * character with its markers, so `\b` compares only markers.
 */
export function translatePattern(source: string): { direct: string; forFramed: string | undefined } {
  const { pieces, hasBoundary } = parsePieces(source);
  const spell = (atom: (text: string) => string): string =>
    pieces.map((piece) => ("atom" in piece ? atom(piece.atom) : piece.syntax)).join("");

  return {
    direct: spell((atom) => atom),
    forFramed: hasBoundary
      ? String.raw`\A(?s:...)*(?:${spell((atom) => `(?:(?s:.)${atom}(?s:.))`)})`
      : undefined,
  };
}

/** Puts each character between two ASCII markers that show its kind: word character, newline or other. */
export function frameText(text: string): string {
  return text.replace(/./gsu, (character) => {
    const marker = wordCharacter.test(character) ? "_" : character === "\n" ? "\n" : " ";

    return marker + character + marker;
  });
}

function parsePieces(source: string): { pieces: Piece[]; hasBoundary: boolean } {
  const pieces: Piece[] = [];
  const outer: Flags[] = [];
  const boundaries = new Set<boolean>();
  let flags: Flags = { unicode: true, verbose: false };

  tokens.lastIndex = 0;
  for (let found = tokens.exec(source); found; found = tokens.exec(source)) {
    const [token] = found;
    if (flags.verbose && /^\s$/.test(token)) continue;

    if (flags.verbose && token === "#") {
      tokens.lastIndex = source.indexOf("\n", tokens.lastIndex) + 1 || source.length;
    } else if (token.startsWith("[")) {
      const { items, end } = translateClass(source, tokens.lastIndex, flags);
      pieces.push({ atom: `${token}${items}]` });
      tokens.lastIndex = end;
    } else if (token.startsWith("(")) {
      if (!token.endsWith(")")) outer.push(flags);
      const group = translateGroup(token, flags);
      pieces.push({ syntax: group.syntax });
      flags = group.flags;
    } else {
      if (token === ")") flags = outer.pop() ?? flags;
      if (/^\\[bB]$/.test(token)) boundaries.add(flags.unicode);
      pieces.push(parsePiece(token, flags));
    }
  }

  if (boundaries.size > 1) throw new Error("ASCII and Unicode word boundaries cannot be mixed");

  return { pieces, hasBoundary: boundaries.has(true) };
}

function parsePiece(token: string, flags: Flags): Piece {
  if (/^(?:[)|*+?^$]|\\[AzbB])$/.test(token)) return { syntax: token };
  if (token === "\\") throw new Error("it ends in a backslash");
  if (token.startsWith("\\")) return { atom: `[${translateEscape(token, flags)}]` };
  if (!token.startsWith("{")) return { atom: token };

  const count = token.replace(/\s/g, "");
  if (!/^\{\d+(?:,\d*)?\}$/.test(count))
    throw new Error("write a count as {2}, {2,} or {2,5}, and a brace as \\{");

  return { syntax: count.replace(/\b0+(?=\d)/g, "") };
}

function translateGroup(token: string, flags: Flags): { syntax: string; flags: Flags } {
  if (/^\(\?<?[=!]/.test(token)) throw new Error("look-around is not supported");
  if (token === "(" || token.endsWith(">")) return { syntax: "(?:", flags };

  const [on = "", off = ""] = token.slice(2, -1).split("-");
  const state = (flag: string, before: boolean): boolean =>
    !off.includes(flag) && (on.includes(flag) || before);
  const rest = token.replace(/[ux]/g, "").replace(/-(?=[:)])/, "");

  return {
    syntax: rest === "(?)" ? "" : rest,
    flags: { unicode: state("u", flags.unicode), verbose: state("x", flags.verbose) },
  };
}

function translateClass(source: string, start: number, flags: Flags): { items: string; end: number } {
  let items = "";

  classItems.lastIndex = start;
  for (let found = classItems.exec(source); found; found = classItems.exec(source)) {
    const [item] = found;
    if (item === "]") return { items, end: classItems.lastIndex };
    if (item === "[") throw new Error("nested classes are not supported; write a bracket as \\[");
    if (/^(?:&&|--|~~)$/.test(item)) throw new Error(`the class operator ${item} is not supported`);
    if (flags.verbose && item === "#") throw new Error("under (?x), write # in a class as \\#");

    if (item.startsWith("\\")) items += translateEscape(item, flags);
    else if (!(flags.verbose && /\s/.test(item))) items += item;
  }

  throw new Error("a [ is never closed");
}

/** Translates an escape to a form that is valid inside a character class. */
function translateEscape(token: string, flags: Flags): string {
  const letter = token.charAt(1);
  const argument = token.slice(2).replace(/[{}]/g, "");

  if (/\d/.test(letter)) throw new Error("back-references are not supported");
  if (/[<>bQEC]/.test(letter)) throw new Error(`${token} is not supported`);
  if (/[uU]/.test(letter)) return `\\x{${argument}}`;
  if (/[pP]/.test(letter)) return translateProperty(letter, argument);

  return (flags.unicode ? unicodeClasses[letter]?.() : undefined) ?? token;
}

/** RE2 knows scripts and short category names only. The runtime's own tables supply the long ones. */
function translateProperty(letter: string, name: string): string {
  const short = name.replace(/^(?:sc|script|gc|general_category)[=:]/i, "");
  const property = `\\${letter}{${short}}`;
  if (short.length <= 2 || !/^\w+$/.test(short)) return property;

  try {
    return listRanges(property);
  } catch {
    return property;
  }
}

const knownRanges = new Map<string, string>();

function listRanges(characterClass: string): string {
  const known = knownRanges.get(characterClass);
  if (known !== undefined) return known;

  const member = new RegExp(characterClass, "u");
  let ranges = "";
  let inside = false;

  for (let point = 0; point <= 0x110000; point++) {
    if (inside === (point < 0x110000 && member.test(String.fromCodePoint(point)))) continue;

    ranges += inside ? `-\\x{${(point - 1).toString(16)}}` : `\\x{${point.toString(16)}}`;
    inside = !inside;
  }

  knownRanges.set(characterClass, ranges);

  return ranges;
}
