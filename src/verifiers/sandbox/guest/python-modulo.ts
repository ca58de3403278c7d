// Rewrites Python source so that `%` behaves in Monty as it does in CPython.

import { applyEdits, operandBoundary, type SourceEdit, tokens } from "./python-tokens.ts";

/** Monty gives a float remainder the sign of the dividend. Python gives it the sign of the divisor. */
export const moduloPrelude = `def __mod(left, right):
    rest = left % right
    if not isinstance(rest, float):
        return rest
    if rest == 0:
        return -0.0 if right < 0 else 0.0
    return rest + right if (rest < 0) != (right < 0) else rest
`;

const multiplying = /^(?:[*/%@]|\/\/)$/;
const binary = /^(?:[-+*/%@&|^]|\/\/|<<|>>)$/;

/** The product that is being read inside one pair of brackets. */
interface Term {
  start?: number;
  end?: number;
  /** The last token ends a value, so an operator here is binary. */
  followsValue?: boolean;
  /** Whether a `__mod(` must be closed at the end of this factor. */
  isOpen?: boolean;
}

/** Rewrites `a % b` as `__mod(a, b)`, and `a %= b` as `a = __mod(a, (b))`. Line numbers do not change. */
export function rewriteModulo(source: string): string {
  const edits: SourceEdit[] = [];
  const outer: Term[] = [];
  let term: Term = {};
  let isAssigning = false;

  function endFactor(token: string, index: number): void {
    const { start, end = index, isOpen } = term;
    const target = source.slice(start ?? end, end);
    term = multiplying.test(token) ? { start, isOpen: token === "%" } : {};

    if (isOpen) edits.push([end, ")"]);
    if (token === "%" && start !== undefined) {
      // A keyword may touch its operand, as in `if(a)%b`.
      edits.push([start, `${/\w/.test(source.charAt(start - 1)) ? " " : ""}__mod(`], [index, ",", 1]);
    } else if (token === "%=") {
      // The target is evaluated twice.
      if (/[(\r\n]/.test(target))
        throw new Error(`SyntaxError: ${target} %= is not supported. Write x = x % y`);
      edits.push([index, `= __mod(${target}, (`, 2]);
      isAssigning = true;
    } else if (isAssigning && outer.length === 0 && /^[;\r\n]/.test(token)) {
      edits.push([end, "))"]);
      isAssigning = false;
    }
  }

  for (const { 0: token, index } of source.matchAll(tokens)) {
    if (/^[#\\]/.test(token) || (outer.length > 0 && /^[\r\n]/.test(token))) continue;

    const endsFactor = operandBoundary.test(token) || (term.followsValue && binary.test(token));
    if (endsFactor) endFactor(token, index);

    if (/^[)\]}]/.test(token)) term = outer.pop() ?? {};
    else if (endsFactor || (term.start === undefined && token.startsWith("*"))) continue;

    term.start ??= index;
    term.end = index + token.length;
    term.followsValue = !/^(?:[-+~]|\*\*)$/.test(token);

    if (/^[([{]/.test(token)) {
      outer.push(term);
      term = {};
    }
  }
  endFactor("\n", source.length);

  return applyEdits(source, edits);
}
