import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, vi } from "vitest";
import { runCode, runSnippet } from "./run.ts";

const python = (source, args = {}, more = {}) =>
  runCode({ runtime: "python", source, entrypoint: "f", args, timeoutMs: 40_000, ...more });
const javascript = (source, args = {}, more = {}) => python(source, args, { runtime: "javascript", ...more });
const lasting = (pattern) => ({ fault: expect.stringMatching(pattern) });
const sample = JSON.parse(
  '{"n":[1,2.5,-3e-7,1e21,9007199254740991],"s":"é😀\\u0000\\"","__proto__":{"x":null},"t":true}',
);

describe("Python", () => {
  it("takes keyword arguments and returns JSON", async () => {
    expect(await python("def f(b, a):\n  return {'a': a, 'pair': (b, None)}", { a: sample, b: 1 })).toEqual({
      value: { a: sample, pair: [1, null] },
    });
  });

  it("reads source with a BOM and CRLF", async () => {
    expect(await python("\ufeffdef f():\r\n  return 1\r\n")).toEqual({ value: 1 });
  });

  it("starts fresh each time", async () => {
    const source = "seen = []\ndef f():\n  seen.append(1)\n  return len(seen)";

    expect([await python(source), await python(source)]).toEqual([{ value: 1 }, { value: 1 }]);
  });

  it.each([
    ["an exception", "def f():\n  x = 1\n  return x / 0", /^ZeroDivisionError.*\(line 3\)$/],
    ["a syntax error", "x = 1\ndef f(:\n  pass", /^SyntaxError.*\(line 2\)$/],
    ["a missing entry point", "x = 1", /^f could not be called: NameError/],
    ["a missing argument", "def f(a): return a", /missing 1 required/],
    ["NaN", "def f(): return [float('nan')]", /^the result is not JSON/],
    ["a set", "def f(): return {1}", /^the result is not JSON.*set/],
    ["a cycle", "def f():\n  a = []\n  a.append(a)\n  return a", /^the result is not JSON/],
    ["a huge result", "def f(): return 'a' * 11_000_000", /larger than 10 MiB/],
    [
      "a deep result",
      "def f():\n  a = []\n  for i in range(150): a = [a]\n  return a",
      /nested more than 100/,
    ],
    [
      "a very deep result",
      "def f():\n  a = []\n  for i in range(500000): a = [a]\n  return a",
      /not JSON|crashed/,
    ],
    ["very deep source", `x = ${"(".repeat(100_000)}1${")".repeat(100_000)}`, /SyntaxError|crashed/],
    ["endless recursion", "def f(): return f()", /^RecursionError/],
    ["a memory hog", "def f():\n  a = []\n  while True: a.append('x' * 1000000 + str(len(a)))", /256 MiB/],
    [
      "a result that unfolds",
      "def f():\n  a = ['x' * 10000000]\n  for i in range(40): a = [a, a]\n  return a",
      /256 MiB/,
    ],
    ["a huge power", "def f(): return 10 ** 10 ** 10", /256 MiB|Overflow/],
    [
      "a print flood",
      "def f():\n  while True:\n    try: print('x' * 100)\n    except Exception: pass",
      /printed more than/,
    ],
    [
      "a catastrophic pattern",
      "import re\ndef f(): return bool(re.match(r'(a+)+\\1$', 'a' * 50 + 'b'))",
      /backtracking/,
    ],
    [
      "reading a file",
      `def f(): return open(${JSON.stringify(import.meta.filename)}).read()`,
      /has no files/,
    ],
    ["reading the environment", "import os\ndef f(): return os.getenv('TZ')", /has no files/],
    ["importing sockets", "import socket", /No module named 'socket'/],
  ])("reports %s, and runs the next call", async (_, source, fault) => {
    expect(await python(source)).toEqual(lasting(fault));
    expect(await python("def f(): return 1")).toEqual({ value: 1 });
  });
});

describe("JavaScript", () => {
  it.each([
    "function f({ a }) { return a }",
    "\ufeffexport function f({ a }) {\r\n return a } // end",
    "export default async function f({ a }) { await null; return a }",
    "const f = async ({ a }) => { console.log(a); return a }",
    "await 1; const g = ({ a }) => a; export { g as f }",
  ])("calls %j with one object", async (source) => {
    expect(await javascript(source, { a: sample })).toEqual({ value: sample });
  });

  it("takes a large input", async () => {
    const rows = Array.from({ length: 100_000 }, (_, n) => ({ n, text: "x".repeat(100) }));

    expect(await javascript("const f = ({ rows }) => rows.length", { rows })).toEqual({ value: 100_000 });
  });

  it("starts fresh each time, with nothing of the host", async () => {
    const source =
      "function f() { Array.n = (Array.n ?? 0) + 1; return [Array.n, Function('return [typeof process, typeof require, typeof fetch, typeof std] + []')()] }";
    const fresh = { value: [1, "undefined,undefined,undefined,undefined"] };

    expect([await javascript(source), await javascript(source)]).toEqual([fresh, fresh]);
  });

  it.each([
    ["an exception", "function f() {\n\n  null.x\n}", /^TypeError.*\(line 3\)$/],
    ["a syntax error", "1;\nfunction f( {{", /^SyntaxError.*\(line 2\)$/],
    ["a thrown string", "function f() { throw 'no' }", /threw no/],
    ["a thrown promise", "function f() { throw Promise.resolve(1) }", /threw/],
    ["a missing entry point", "1", /no function f/],
    ["no result", "function f() {}", /returned nothing/],
    ["NaN", "const f = () => ({ a: NaN })", /not JSON: it holds NaN/],
    ["a set", "const f = () => [new Set()]", /not JSON.*Set/],
    ["a cycle", "function f() { const a = []; a.push(a); return a }", /circular/],
    ["a promise that hangs", "const f = () => new Promise(() => {})", /never settles/],
    [
      "a very deep result",
      "function f() { let a = []; for (let i = 0; i < 1e5; i++) a = [a]; return a }",
      /nested more than 100/,
    ],
    ["endless recursion", "function f() { return f() + 1 }", /stack overflow/],
    [
      "a hog of large values",
      "function f() { const a = []; for (;;) a.push(new Uint8Array(1e7)) }",
      /256 MiB/,
    ],
    [
      "a hog of small values",
      "function f() { let a; for (;;) a = { a, b: new ArrayBuffer(900) } }",
      /256 MiB/,
    ],
    ["a huge power", "const f = () => String(10n ** 10000000000n)", /too large/],
    [
      "a print flood",
      "function f() { for (;;) try { console.log('x'.repeat(100)) } catch {} }",
      /printed more than/,
    ],
    ["an import", "import fs from 'node:fs'", /could not load module/],
  ])("reports %s, and runs the next call", async (_, source, fault) => {
    expect(await javascript(source)).toEqual(lasting(fault));
    expect(await javascript("const f = () => 1")).toEqual({ value: 1 });
  });
});

describe("time", () => {
  const endless = "def f():\n  while True: pass";

  it.each([
    ["a Python loop", python, endless],
    ["long arithmetic", python, "def f(): return 7 ** 50_000_000 % 3"],
    ["a JavaScript loop", javascript, "function f() { for (;;); }"],
    ["a backtracking pattern", javascript, "const f = () => /(a+)+$/.test('a'.repeat(60) + 'b')"],
  ])("stops %s with a transient fault", async (_, run, source) => {
    expect(await run(source, {}, { timeoutMs: 100 })).toEqual({
      fault: "the code timed out after 0.1 s",
      transient: true,
    });
  });

  it("cancels running and queued calls alike", async () => {
    const calls = Array.from({ length: 6 }, () => python(endless, {}, { signal: AbortSignal.timeout(100) }));

    expect(await Promise.all(calls)).toEqual(Array(6).fill({ fault: "the code was cancelled" }));
  });

  it("gives each of many calls at once its own answer", async () => {
    const numbers = Array.from({ length: 200 }, (_, n) => n);

    expect(await Promise.all(numbers.map((n) => python("def f(n): return n", { n })))).toEqual(
      numbers.map((value) => ({ value })),
    );
  });

  it.each(["ends by itself", "is killed mid-call"])("leaves no process when the program %s", async (how) => {
    const script = `
      import { runCode } from ${JSON.stringify(new URL("./run.ts", import.meta.url).href)};
      const run = (source) => runCode({ runtime: "python", source, entrypoint: "f", args: {}, timeoutMs: 1e6 });
      await run("def f(): return 1");
      if (${how !== "ends by itself"}) run(${JSON.stringify(endless)});
      setImmediate(() => console.log("running"));
      process.stdin.resume();`;
    const program = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
    const sandboxes = () =>
      execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
        .split("\n")
        .filter((line) => line.endsWith(`main.ts python ${program.pid}`));

    await once(program.stdout, "data");
    expect(sandboxes()).toHaveLength(1);

    if (how === "ends by itself") program.stdin.end();
    else program.kill("SIGKILL");

    await once(program, "exit");
    await vi.waitFor(() => expect(sandboxes()).toEqual([]), 20_000);
  });
});

describe("a snippet", () => {
  const files = new Map([["/inputs/docs/a.txt", Buffer.from("héllo")]]);
  const snippet = (source, work = new Map(), inputs = files) =>
    runSnippet({ source, files: inputs, work, timeoutMs: 40_000 });

  it("gives the repr of its last expression, and what it printed", async () => {
    expect(await snippet("print('a', 1)\n{'k': [None, True, (1,), {2}, 'x\\n', b'\\xff', 1.5]}")).toEqual({
      value: {
        value: "{'k': [None, True, (1,), {2}, 'x\\n', b'\\xff', 1.5]}",
        value_truncated: false,
        output: "a 1\n",
      },
    });
  });

  it("cuts both at 64 KiB", async () => {
    const { value } = await snippet("print('é' * 40000)\n'é' * 40000");

    expect(value.value_truncated).toBe(true);
    expect(Buffer.byteLength(value.value)).toBe(65_535);
    expect(Buffer.byteLength(value.output)).toBeLessThanOrEqual(65_536);
    expect(value.output).toMatch(/is cut]$/);
  });

  it("reads /inputs and keeps /work between calls", async () => {
    const work = new Map([["/work/old", Buffer.from("x")]]);
    await snippet(
      "from pathlib import Path\nPath('/work/old').unlink()\nPath('/work/b').write_text(open('/inputs/docs/a.txt').read())",
      work,
    );

    expect([...work.keys()]).toEqual(["/work/b"]);
    expect((await snippet("open('/work/b').read()", work)).value.value).toBe("'héllo'");
  });

  it.each([
    ["Path('/inputs/b').write_text('x')", /Read-only.*\(line 3\)/],
    ["Path('/inputs/../work/../../x').read_text()", /PermissionError/],
    [`Path(${JSON.stringify(import.meta.filename)}).read_text()`, /PermissionError|FileNotFoundError/],
    ["Path('/work/big').write_text('x' * 60_000_000)", /write limit/],
    ["nothing()", /NameError/],
  ])("is refused %s, and leaves /work as it was", async (line, fault) => {
    const work = new Map();

    expect(await snippet(`from pathlib import Path\nPath('/work/a').write_text('a')\n${line}`, work)).toEqual(
      lasting(fault),
    );
    expect(work.size).toBe(0);
  });

  it("takes no file from outside /inputs", async () => {
    expect(await snippet("1", new Map(), new Map([["/inputs/../x", Buffer.from("")]]))).toEqual(
      lasting(/not below \/inputs/),
    );
  });
});
