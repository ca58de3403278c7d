/** One comparison, in a unit of which less is better. */
export interface Result {
  readonly what: string;
  readonly unit: "ms" | "MiB";
  readonly ours: number;
  readonly peer: string;
  readonly theirs: number;
  /** How many times ours the peer's figure must be. A row without one is there for context. */
  readonly target?: number;
}

export function isMissed({ ours, theirs, target }: Result): boolean {
  return target !== undefined && !(theirs / ours >= target);
}

export function lineOf(result: Result): string {
  const { what, unit, ours, peer, theirs, target } = result;
  const figure = (value: number): string => `${value.toFixed(0)} ${unit}`.padStart(9);

  return [
    what.padEnd(30),
    `proviso ${figure(ours)}`,
    `${peer.padEnd(28)} ${figure(theirs)}`,
    `${(theirs / ours).toFixed(2)}x`.padStart(7),
    target === undefined ? "" : `target ${target}x, ${isMissed(result) ? "MISSED" : "met"}`,
  ].join("  ");
}
