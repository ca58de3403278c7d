/** Rounds to six significant digits, as a drift check's reason does. */
export function figure(value: number): string {
  return String(Number(value.toPrecision(6)));
}

/** Plots place things by percentage instead of scaling, so that their text keeps its size on a phone. */
export function across(position: number): string {
  return `${position}%`;
}
