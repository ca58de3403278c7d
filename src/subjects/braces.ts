export const maxAlternatives = 1024;

/** The patterns that `{a,b}` and `{1..3}` stand for, or nothing if there are too many. */
export function expandBraces(pattern: string): string[] | undefined {
  const done: string[] = [];
  const pending = [pattern];
  // A range of one adds no alternative, and is still work in each of them.
  let splits = 0;

  for (let text = pending.pop(); text !== undefined; text = pending.pop()) {
    const alternatives = splitFirstGroup(text);

    if (alternatives) pending.push(...alternatives.reverse());
    else done.push(text);

    if (done.length + pending.length > maxAlternatives || ++splits > 8 * maxAlternatives) return undefined;
  }

  return done;
}

function splitFirstGroup(text: string): string[] | undefined {
  // For each open brace: its place, then those of its commas.
  const open: number[][] = [];

  for (let at = 0; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "{") open.push([at]);
    else if (text[at] === ",") open.at(-1)?.push(at);
    else if (text[at] === "}" && open.length > 0) {
      const marks = open.pop() ?? [];
      const parts = marks.map((mark, index) => text.slice(mark + 1, marks[index + 1] ?? at));
      const choices = parts.length > 1 ? parts : rangeOf(parts[0] ?? "");
      const [head, tail] = [text.slice(0, marks[0]), text.slice(at + 1)];

      if (choices) return choices.map((choice) => head + choice + tail);
    }
  }

  return undefined;
}

function rangeOf(text: string): string[] | undefined {
  const [, from, to] = /^(\d{1,9})\.\.(\d{1,9})$/.exec(text) ?? [];
  if (from === undefined || to === undefined) return undefined;

  const low = Math.min(Number(from), Number(to));
  const length = Math.min(Math.abs(Number(to) - Number(from)), maxAlternatives) + 1;
  const width = /^0\d/.test(from) ? from.length : 0;

  return Array.from({ length }, (_, index) => String(low + index).padStart(width, "0"));
}
