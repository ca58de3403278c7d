// ANSI colours, and when to use them.
import type { Environment } from "../../core/actor.ts";

const codes = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 } as const;

export type Tone = keyof typeof codes;

/** What a renderer knows about where its lines go. */
export interface Style {
  paint(tone: Tone, text: string): string;
  /** `Infinity` unless it is a terminal. */
  readonly columns: number;
}

export function wantsColor(env: Environment, isTerminal: boolean): boolean {
  if (env.FORCE_COLOR) return !["0", "false"].includes(env.FORCE_COLOR);

  return isTerminal && !env.NO_COLOR;
}

export function paintInColor(tone: Tone, text: string): string {
  return text && `\x1b[${codes[tone]}m${text}\x1b[0m`;
}

export function paintPlain(_tone: Tone, text: string): string {
  return text;
}
