import { createRequire } from "node:module";

interface Cephes {
  chdtri(degrees: number, tail: number): number;
  ndtri(probability: number): number;
  lgam(x: number): number;
}

/** Loads cephes on first use. Only its CommonJS build can be used synchronously. */
function cephes(): Cephes {
  return createRequire(import.meta.url)("cephes");
}

/** The value that a χ² variable exceeds with probability `alpha`. */
export function chiSquareAbove(alpha: number, degrees: number): number {
  return cephes().chdtri(degrees, alpha);
}

/** The value that a standard normal variable exceeds with probability `alpha`. */
export function normalAbove(alpha: number): number {
  return -cephes().ndtri(alpha);
}

/**
 * The bias factor c4 of the sample deviation of `size` normal values. It uses logarithms, because Γ
 * overflows above 171.
 */
export function c4(size: number): number {
  const { lgam } = cephes();

  return Math.sqrt(2 / (size - 1)) * Math.exp(lgam(size / 2) - lgam((size - 1) / 2));
}

/** Sums the distances from the first value, so that the mean of a constant is exactly that constant. */
export function mean(values: readonly number[]): number {
  const origin = values[0] ?? Number.NaN;

  return origin + values.reduce((sum, value) => sum + (value - origin), 0) / values.length;
}

export function sampleDeviation(values: readonly number[]): number {
  const centre = mean(values);

  return Math.sqrt(values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (values.length - 1));
}

/**
 * The R-7 quantile at `part / parts`. The rank stays an integer for as long as possible, so that ties land
 * exactly.
 */
export function quantile(sorted: Float64Array, part: number, parts: number): number {
  const rank = (sorted.length - 1) * part;
  const index = Math.floor(rank / parts);
  const below = sorted[index] ?? Number.NaN;

  return below + ((rank % parts) / parts) * ((sorted[index + 1] ?? below) - below);
}
