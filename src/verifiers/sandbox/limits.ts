// The limits on a card's code.

const KiB = 1024;
const MiB = 1024 * KiB;

export const limits = {
  timeoutMs: 10_000,
  memoryBytes: 256 * MiB,
  /** The memory of the whole process, which includes what an interpreter does not count itself. */
  processBytes: 768 * MiB,
  resultBytes: 10 * MiB,
  depth: 100,
  keptOutputBytes: 64 * KiB,
  printedCharacters: MiB,
  workBytes: 50 * MiB,
  workEntries: 10_000,
} as const;

export const outOfMemory = "the code used more than 256 MiB of memory";
