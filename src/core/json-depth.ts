/** Deeper JSON is refused, since the code that walks and prints values is recursive. */
export const maxJsonDepth = 512;

const quote = 0x22;
const backslash = 0x5c;
const [openArray, closeArray, openObject, closeObject] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Whether JSON text nests arrays and objects more than `deepest` deep. It need not be valid. */
export function isTooDeep(text: string, deepest = maxJsonDepth): boolean {
  if (text.length <= deepest) return false;

  let depth = 0;
  let inString = false;

  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);

    if (inString) {
      if (code === backslash) at++;
      else if (code === quote) inString = false;
    } else if (code === quote) {
      inString = true;
    } else if (code === openArray || code === openObject) {
      if (++depth > deepest) return true;
    } else if (code === closeArray || code === closeObject) {
      depth--;
    }
  }

  return false;
}
