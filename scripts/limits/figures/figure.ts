/** A constant of the code, and how docs/reference/limits.md spells it. */
export interface Figure {
  readonly most: number;
  readonly text: string;
}

export function count(most: number): Figure {
  return { most, text: most.toLocaleString("en-US") };
}

export function bytes(most: number): Figure {
  return inLargestUnit(most, { GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10, bytes: 1 });
}

export function time(most: number): Figure {
  return inLargestUnit(most, { days: 86_400_000, h: 3_600_000, min: 60_000, s: 1000, ms: 1 });
}

function inLargestUnit(most: number, units: Readonly<Record<string, number>>): Figure {
  const [unit, size = 1] = Object.entries(units).find(([, each]) => most % each === 0) ?? [];

  return { most, text: `${count(most / size).text} ${unit}` };
}
