/** As many digits as a drift check's reason has. */
export function figure(value: number): string {
  return String(Number(value.toPrecision(6)));
}

/** Plots are as wide as their box, so that their text keeps its size on a phone. */
export function across(position: number): string {
  return `${position}%`;
}
