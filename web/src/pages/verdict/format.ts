// Formats the numbers and positions in the drift plots.

/** Rounds to six significant digits, as a drift check's reason does. */
export function formatNumber(value: number): string {
  return String(Number(value.toPrecision(6)));
}

/** Formats a position as a percentage. Plots use these instead of scaling, so text keeps its size on a phone. */
export function toPercentage(position: number): string {
  return `${position}%`;
}
