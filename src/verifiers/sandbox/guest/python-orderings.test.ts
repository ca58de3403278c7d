import { expect, test } from "vitest";
import { perform } from "./python.ts";

const call = (source) => perform({ kind: "call", source, entrypoint: "f", args: "{}" });
const evaluate = (expression) => call(`def f():\n    x = 5\n    return ${expression}`);

test.each([
  "None > 1000",
  '"5000" > 1000',
  'not {"a": None}.get("a") <= x + 1',
  "0 < x < None",
  "[n for n in [1, None] if n >= 0]",
  "(None > 1 # why\n + 1)",
  '1 if"a"<1else 2',
  "[1, 2] < [1, 3]",
  "{1} <= {1, 2}",
  "2 ** 70 > 1.5",
  'f"{None > 1000}"',
  `f"a {f'{x < None}'!r:>9}"`,
])("%s is a fault with its line, never False", (expression) => {
  expect(evaluate(expression).fault).toMatch(/^TypeError: \w+ and \w+ cannot be compared.*\(line 3\)$/);
});

test.each([
  ["[1 < 2 <= 2 < x, 9 < x < 1 / 0, x == 5 > 4, 1 < x in [5]]", [true, false, true, true]],
  ["[1 << 2 > 8 >> 2, -x < 1e-3, (1, 2) < (1, 3), (1 < 2) > (2 < 1)]", [true, true, true, true]],
  ['float("nan") < 1', false],
  ['f"{x > 1} {x<1!r:>6} {{x<1}} {x=} {-7.5 % 2:.2f} {0.5:.0%}"', "True  False {x<1} x=5 0.50 50%"],
  [
    "[-7.5 % 2, 7.5 % -2, -7 % 2, 1 - 7.5 % 2, 3 * -2.5 % 2 * 4, -7.5 % 4 % -2]",
    [0.5, -0.5, 1, -0.5, 2, -1.5],
  ],
  ["[-x % 2 ** 2, -1 % 25e-2, max(*[-1.5 % x, 0]), 1 if(x)%2>0 else 2, 1 << x % 3]", [3, 0, 3.5, 1, 4]],
  ["sorted([3, 1], key=lambda n: n > 2)[x > 9:]", [1, 3]],
  ['{x>1: "a<b", "c": dict(d=x<1)}', { true: "a<b", c: { d: false } }],
  [
    String.raw`['\'<', """a" > b""", f"{x:>3}", f"{dict([("a>b", 1)])["a>b"]}{{" > "0"]`,
    ["'<", 'a" > b', "  5", true],
  ],
])("%s keeps its value", (expression, value) => {
  expect(JSON.parse(evaluate(expression).value.text)).toEqual(value);
});

test("statements around an ordering keep their meaning", () => {
  const source = [
    "big = 2 > 1  # it's > 1",
    "def f() -> int:",
    "    n: int = 0",
    "    while n < 3: n += 1 if n < 9 else 2; assert n > 0, 'low'",
    "    n >>= 0",
    "    if big and n \\",
    "        >= 3: return n",
  ];

  expect(call(source.join("\r\n")).value.text).toBe("3");
  expect(call("def f():\n    return 1 <\n").fault).toMatch(/SyntaxError.*line 2/);
});

test("%= gives the sign of the divisor, and what cannot be corrected is refused", () => {
  const source = "def f():\n    a = [-7.5]; a[0] %= 5 % 3 + 2 # why\n    return a";

  expect(call(source).value.text).toBe("[0.5]");
  expect(call("def f():\n    a[g()] %= 2").fault).toMatch(/Write x = x % y/);
  expect(evaluate('f"{x > 1=}"').fault).toMatch(/Remove the =/);
});
