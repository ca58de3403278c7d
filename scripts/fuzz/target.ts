import fc from "fast-check";
import { ProvisoError } from "../../src/core/error.ts";
import { soup } from "./inputs.ts";

/** One thing that must hold for every input. */
export interface Target {
  readonly name: string;
  readonly property: fc.IAsyncProperty<[unknown]>;
}

export function target<T>(name: string, input: fc.Arbitrary<T>, check: (input: T) => unknown): Target {
  return { name, property: fc.asyncProperty(input, async (value) => void (await check(value))) };
}

/** What `read` gives, or `undefined` if it refuses on purpose. Any other error is a finding. */
export async function unlessRefused<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof ProvisoError) return undefined;
    throw error;
  }
}

/** A reader of text, and the pieces that mean something to it. */
export interface Parser {
  readonly name: string;
  readonly pieces: readonly string[];
  read(text: string): unknown;
}

export function onlyRefuses({ name, pieces, read }: Parser): Target {
  return target(`${name}: throws only a ProvisoError`, soup(pieces, 40), (text) =>
    unlessRefused(() => read(text)),
  );
}
