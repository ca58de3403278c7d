import { createHash } from "node:crypto";

/** Each throw depends on the seed and on its own label alone, so timing cannot shift what a seed deals. */
export interface Dice {
  /** From 0 up to 1. */
  share(label: string): number;
  pick<T>(label: string, choices: readonly T[]): T;
  shuffle<T>(label: string, cards: readonly T[]): T[];
}

export function diceOf(seed: string): Dice {
  const share = (label: string): number =>
    createHash("sha256").update(`${seed}\n${label}`).digest().readUInt32BE() / 2 ** 32;

  return {
    share,
    pick: <T>(label: string, choices: readonly T[]) =>
      choices[Math.floor(share(label) * choices.length)] as T,
    shuffle: (label, cards) =>
      cards
        .map((card, index) => ({ card, rank: share(`${label} ${index}`) }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ card }) => card),
  };
}
