/** An exact ratio, so that rounding cannot push a figure over a threshold. The denominator is positive. */
export type Fraction = readonly [numerator: bigint, denominator: bigint];

export function ratio(numerator: number, denominator: number): Fraction {
  return [BigInt(numerator), BigInt(denominator)];
}

export function fromDecimal(text: string): Fraction {
  const [whole = "", decimals = ""] = text.split(".");

  return [BigInt(whole + decimals), 10n ** BigInt(decimals.length)];
}

export function add([a, b]: Fraction, [c, d]: Fraction): Fraction {
  const common = greatestCommonDivisor(b, d);

  return [a * (d / common) + c * (b / common), (b / common) * d];
}

export function multiply([a, b]: Fraction, [c, d]: Fraction): Fraction {
  return [a * c, b * d];
}

export function mean(values: readonly Fraction[]): Fraction {
  return multiply(values.reduce(add), ratio(1, values.length));
}

export function isAtMost([a, b]: Fraction, [c, d]: Fraction): boolean {
  return a * d <= c * b;
}

/** Rounds for display, to a numeral such as "125e-2". Never compare the result. */
export function formatRounded([a, b]: Fraction, places: number): string {
  return `${(2n * a * 10n ** BigInt(places) + b) / (2n * b)}e-${places}`;
}

function greatestCommonDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestCommonDivisor(b, a % b);
}
