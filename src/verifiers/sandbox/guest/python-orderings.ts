import { applyEdits, operandBoundary, type SourceEdit, tokens } from "./python-tokens.ts";

/**
 * Monty answers False where it cannot order two values, so `if amount > limit` would let None or "5000" by.
 * Each ordering's operands therefore pass through these functions, which raise as Python does. Only NaN is
 * rightly neither less than a value nor at least that value.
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
  /** The ordering that it is to the right of. */
  after?: number;
}

/** The source with each `a < b` as `__left(n, a) < __right(n, b)`. No line moves. An f-string is left as it is. */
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
