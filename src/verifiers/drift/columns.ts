// Reads one feature's values from the window or the baseline of a drift check.

import type { Samples } from "../evidence.ts";
import { preview } from "../operators/preview.ts";

/** The samples cannot be measured, which makes the whole check inconclusive. */
export class Unfit extends Error {}

export interface Source {
  readonly name: "window" | "baseline";
  readonly samples: Samples | undefined;
}

export function numbersOf(source: Source, feature: string): readonly number[] {
  return columnOf(source, feature).map((value, index) => {
    if (typeof value === "number") return value;

    throw new Unfit(`${placeOf(source, feature, index)} is the text ${preview(value)}, not a number`);
  });
}

/** Reads a categorical feature. The number 1 and the text "1" are the same label. */
export function labelsOf(source: Source, feature: string): readonly string[] {
  return columnOf(source, feature).map(String);
}

function columnOf(source: Source, feature: string): readonly (number | string)[] {
  if (!source.samples) throw new Unfit(`there is no ${source.name}`);

  const column = source.samples.get(feature);
  if (!column?.length) throw new Unfit(`the ${source.name} has no values of ${feature}`);

  return column.map((value, index) => {
    if (value !== null && (typeof value === "string" || Number.isFinite(value))) return value;

    throw new Unfit(`${placeOf(source, feature, index)} is ${value === null ? "missing" : "not finite"}`);
  });
}

function placeOf(source: Source, feature: string, index: number): string {
  return `${feature} in sample ${index + 1} of the ${source.name}`;
}
