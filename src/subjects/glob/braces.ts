// Expands `{a,b}` and `{1..3}` in a glob.

import { expand } from "brace-expansion";

export const maxAlternatives = 1024;

// At its other limits the library silently gives only a part, which would leave files out of a subject.
// The limits on a pattern's length and on its alternatives bound the work instead.
const unlimited = Number.POSITIVE_INFINITY;
const options = { maxLength: unlimited, maxDepth: unlimited, maxRewrites: unlimited, maxSteps: unlimited };

/** The patterns that `{a,b}` and `{1..3}` stand for, or `undefined` if there are too many. */
export function expandBraces(pattern: string): string[] | undefined {
  if (!pattern.includes("{")) return [pattern];

  const alternatives = expand(hideBashSyntax(pattern), { ...options, max: maxAlternatives + 1 });
  if (alternatives.length > maxAlternatives) return undefined;

  return alternatives.map((text) => text.replace(/%(\d+);/g, (_, code) => String.fromCharCode(Number(code))));
}

/**
 * The library follows Bash, which drops backslashes, skips `${a,b}` and expands `{a..c}`. In a glob these
 * are plain text, so all but the groups that do expand is encoded until the expansion is done.
 */
function hideBashSyntax(pattern: string): string {
  const innermostGroup = /\{([^{}]*)\}/g;
  let text = pattern.replace(/\\.|[$%<|>]/gs, encode);

  // A group that expands is written `<a|b>` for now, so that the group around it becomes the innermost.
  while (text.search(innermostGroup) >= 0) text = text.replace(innermostGroup, (_, body) => markGroup(body));

  return text.replace(/[{},]/g, encode).replaceAll("<", "{").replaceAll("|", ",").replaceAll(">", "}");
}

function markGroup(body: string): string {
  const [, from, to] = /^(\d{1,9})\.\.(\d{1,9})$/.exec(body) ?? [];
  if (from && to) return markRange(from, to);

  return body.includes(",") ? `<${body.replaceAll(",", "|")}>` : encode("{") + body + encode("}");
}

/** A range ascends, and is padded like its first number with a leading zero. Bash pads to the wider one. */
function markRange(from: string, to: string): string {
  const width = [from, to].find((end) => /^0\d/.test(end))?.length ?? 1;
  const [low, high] = [Math.min(Number(from), Number(to)), Math.max(Number(from), Number(to))];
  const range = (...ends: number[]) => `<${ends.map((end) => String(end).padStart(width, "0")).join("..")}>`;
  const firstWider = 10 ** width;

  return low < firstWider && high >= firstWider
    ? `<${range(low, firstWider - 1)}|${range(firstWider, high)}>`
    : range(low, high);
}

function encode(text: string): string {
  return text.replace(/./gs, (character) => `%${character.charCodeAt(0)};`);
}
