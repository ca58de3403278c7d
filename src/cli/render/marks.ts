import { visible } from "../terminal/inert.ts";
import type { Style, Tone } from "../terminal/style.ts";

interface Mark {
  readonly symbol: string;
  readonly tone: Tone;
}

const kinds: readonly (Mark & { readonly states: readonly string[] })[] = [
  { symbol: "✓", tone: "green", states: ["passed", "succeeded", "satisfied", "approved"] },
  { symbol: "✗", tone: "red", states: ["failed", "rejected", "cancelled", "broken", "refused"] },
  { symbol: "?", tone: "magenta", states: ["uncertain", "inconclusive", "unknown"] },
  { symbol: "!", tone: "yellow", states: ["stale", "changes_requested", "waived", "warning", "stopping"] },
  { symbol: "○", tone: "yellow", states: ["waiting", "blocked_upstream"] },
  { symbol: "›", tone: "cyan", states: ["running"] },
];

/** The look of a state of a run, step or gate. */
export function markOf(state: string): Mark {
  return kinds.find(({ states }) => states.includes(state)) ?? { symbol: "·", tone: "dim" };
}

/** A line of ours: the state's symbol, then words, which may hold foreign text. */
export function marked(state: string, words: string, style: Style): string {
  const { symbol, tone } = markOf(state);

  return `${style.paint(tone, symbol)} ${visible(words)}`;
}

export function renderNext(commands: readonly string[], style: Style): string[] {
  return commands.map(
    (command, index) => `${index === 0 ? "Next:" : "     "} ${style.paint("cyan", visible(command))}`,
  );
}
