const [quoteMark, colon, backslash, openObject, closeObject] = [0x22, 0x3a, 0x5c, 0x7b, 0x7d];

/**
 * Finds a key that occurs twice in one object of valid JSON. Parsers disagree on which value counts, so a
 * check could pass on a value that the next program never sees.
 */
export function findRepeatedKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  let start = 0;
  let end = 0;

  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);

    if (code === quoteMark) {
      start = at;
      end = at = findStringEnd(json, start);
    } else if (code === openObject) {
      open.push(new Set());
    } else if (code === closeObject) {
      open.pop();
    } else if (code === colon) {
      const written = json.slice(start + 1, end);
      const key: string = written.includes("\\") ? JSON.parse(`"${written}"`) : written;
      const keys = open[open.length - 1];

      if (keys?.has(key)) return key;
      keys?.add(key);
    }
  }

  return undefined;
}

/** The index of the quote that closes the string which opens at `start`. */
export function findStringEnd(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    let escapes = 0;

    while (json.charCodeAt(end - escapes - 1) === backslash) escapes++;
    if (escapes % 2 === 0) return end;
  }

  return json.length;
}
