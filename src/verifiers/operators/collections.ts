// The operators on equality, arrays and sizes.

import { compareNumbers, isNumber } from "../../core/exact-number.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { isContainer } from "../../core/json.ts";
import { anything, array, expectedAs, identityOf, type Operand, sized, sizeOf } from "./operands.ts";
import { preview } from "./preview.ts";
import { either, is, on, type Rule } from "./rule.ts";

export function equals(expected: Json): Rule {
  const identity = identityOf(expected);
  const shown = preview(expected);

  return either(
    anything,
    `equals ${shown}`,
    `does not equal ${shown}`,
    (actual) => identityOf(actual) === identity,
  );
}

export function isIn(expected: Json): Rule {
  return is(anything, `one of ${preview(expected)}`, memberOf(expectedAs(array, expected)));
}

export function isSubset(expected: Json): Rule {
  const isAllowed = memberOf(expectedAs(array, expected));
  const shown = preview(expected);

  return on(array, (actual) => {
    const stray = actual.findIndex((item) => !isAllowed(item));

    return stray < 0
      ? { holds: true, says: `has only items of ${shown}` }
      : { holds: false, says: `has an item at [${stray}] that is not in ${shown}` };
  });
}

export function isSuperset(expected: Json): Rule {
  const needed = expectedAs(array, expected);

  return on(array, (actual) => {
    const isHeld = memberOf(actual);
    const lacking = needed.filter((item) => !isHeld(item));

    return lacking.length === 0
      ? { holds: true, says: `has all of ${preview(needed)}` }
      : { holds: false, says: `lacks ${preview(lacking)}` };
  });
}

export function overlaps(expected: Json): Rule {
  const isListed = memberOf(expectedAs(array, expected));
  const shown = preview(expected);

  return on(array, (actual) => {
    const shared = actual.findIndex(isListed);

    return shared < 0
      ? { holds: false, says: `has none of ${shown}` }
      : { holds: true, says: `has an item at [${shared}] that is in ${shown}` };
  });
}

export const isUnique: Rule = on(array, (actual) => {
  const seen = new Set<string>();
  const repeat = actual.findIndex((item) => seen.size === seen.add(identityOf(item)).size);

  return repeat < 0
    ? { holds: true, says: "repeats no item" }
    : { holds: false, says: `repeats an item at [${repeat}]` };
});

export const isEmpty: Rule = is(sized, "empty", (actual) => sizeOf(actual) === 0);

export const isTruthy: Rule = either(anything, "is truthy", "is falsy", (actual) =>
  isContainer(actual) ? sizeOf(actual) > 0 : Boolean(isNumber(actual) ? compareNumbers(actual, 0) : actual),
);

export function hasLength<T extends string | readonly Json[] | JsonObject>(
  operand: Operand<T>,
  words: string,
  test: (size: number) => boolean,
): Rule {
  return on(operand, (actual) => {
    const size = sizeOf(actual);
    const holds = test(size);

    return { holds, says: `has length ${size}, which is ${holds ? "" : "not "}${words}` };
  });
}

/** Like `hasLength`, but the result reports the size in place of the value. */
export function measuresLength(words: string, test: (size: number) => boolean): Rule {
  const rule = hasLength(sized, words, test);

  return on(sized, (actual) => ({ ...rule(actual), measured: sizeOf(actual) }));
}

function memberOf(items: readonly Json[]): (item: Json) => boolean {
  const identities = new Set(items.map(identityOf));

  return (item) => identities.has(identityOf(item));
}
