// Rewrites Python source so that `<`, `<=`, `>` and `>=` raise in Monty where they do in CPython.

import { applyEdits, operandBoundary, type SourceEdit, tokens } from "./python-tokens.ts";

/**
 * Monty returns False for two values that it cannot order, so `if amount > limit` would let None or "5000"
 * through. These functions wrap the operands and raise a TypeError instead. NaN is the exception: it compares
 * as False in CPython too.
 */
export const orderingPrelude = `__lefts = {}
def __left(site, value):
    __lefts[site] = value
    return value
def __right(site, value):
    left = __lefts[site]
    if left < value or left >= value or (isinstance(left, (int, float)) and isinstance(value, (int, float)) and (left != left or value != value)):
        return value
    raise TypeError(f"{type(left).__name__} and {type(value).__name__} cannot be compared with <, <=, > or >=")
`;

const ordering = /^[<>]=?$/;

/** The operand that is being read inside one pair of brackets. */
interface Operand {
  start?: number;
  end?: number;
  /** The offset of the operator to its left. */
  after?: number;
}

/**
 * Rewrites `a < b` as `__left(n, a) < __right(n, b)`. Line numbers do not change, and f-strings are skipped.
 */
export function rewriteOrderings(source: string): string {
  const inserts: SourceEdit[] = [];
  const outer: Operand[] = [];
  let operand: Operand = {};

  function close(before?: number): void {
    const { start, end, after } = operand;
    operand = { after: before };
    if (start === undefined || end === undefined) return;

    // A keyword may touch its operand, as in `if(a)<b`.
    const gap = /\w/.test(source.charAt(start - 1)) ? " " : "";

    if (before !== undefined) inserts.push([start, `${gap}__left(${before}, `], [end, ")"]);
    if (after !== undefined) inserts.push([start, `__right(${after}, `], [end, ")"]);
  }

  for (const { 0: token, index } of source.matchAll(tokens)) {
    if (/^[#\\]/.test(token) || (outer.length > 0 && /^[\r\n]/.test(token))) continue;
    if (operandBoundary.test(token)) close(ordering.test(token) ? index : undefined);

    if (/^[)\]}]/.test(token)) operand = outer.pop() ?? {};
    else if (operandBoundary.test(token)) continue;

    operand.start ??= index;
    operand.end = index + token.length;

    if (/^[([{]/.test(token)) {
      outer.push(operand);
      operand = {};
    }
  }
  close();

  return applyEdits(source, inserts);
}
