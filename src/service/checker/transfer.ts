// Keeps exact numbers intact in messages between threads.

import { ExactNumber } from "../../core/exact-number.ts";

/** An `ExactNumber` loses its class on the way between threads, so a message travels with a list of them. */
export interface Transfer<T> {
  readonly message: T;
  readonly numbers: readonly object[];
}

export function pack<T>(message: T): Transfer<T> {
  const objects = new Set<object>([[message]]);

  for (const object of objects) {
    if (ArrayBuffer.isView(object)) continue;

    const members = object instanceof Map || object instanceof Set ? object.values() : Object.values(object);
    for (const member of members) if (typeof member === "object" && member !== null) objects.add(member);
  }

  return { message, numbers: [...objects].filter((object) => object instanceof ExactNumber) };
}

export function unpack<T>({ message, numbers }: Transfer<T>): T {
  for (const number of numbers) Object.setPrototypeOf(number, ExactNumber.prototype);

  return message;
}
