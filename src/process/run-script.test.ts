import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { runScript } from "./run-script.ts";

const cwd = mkdtempSync(join(tmpdir(), "proviso-script-"));
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

writeFileSync(join(cwd, "repro"), "#!/bin/sh\nexit 3\n", { mode: 0o755 });
writeFileSync(join(cwd, "killed"), "#!/bin/sh\nkill -9 $$\n", { mode: 0o755 });
writeFileSync(join(cwd, ".bashrc"), "echo read\n");

const env = { PATH: "/usr/bin:/bin" };

async function run(command, { expectsFailure = false, ...options } = {}) {
  const record = { folder: join(cwd, "records"), name: randomUUID() };
  const output = { stdout: "", stderr: "" };
  const onOutput = (stream, bytes) => {
    output[stream] += bytes;
  };
  const { signal } = new AbortController();
  const result = await runScript({ command, cwd, env, record, signal, onOutput, ...options }, expectsFailure);

  return { ...result, ...output };
}

test.each([
  ["false\ntrue", 1, "|| true"],
  ["(false; true); true", 1, "|| true"],
  ["./repro | tee log", 3, "an early stage"],
  ["yes | head -1", 141, "broken pipe"],
])("%j fails, and says how to get the old result", async (script, code, advice) => {
  expect(await run(script)).toMatchObject({ kind: "exited", code, advice: expect.stringContaining(advice) });
  expect(await run(script, { shell: ["sh", "-c"] })).toMatchObject({ code: 0 });
});

test.each([
  "./repro",
  "true; ./repro",
  "true && ./repro",
  "true | ./repro",
  "exit 3; true",
  "set +e; false; exit 3",
])("%j fails in any shell, so it gets no advice", async (script) => {
  const { code, advice } = await run(script);
  expect([code, advice]).toEqual([3, undefined]);
});

test.each([
  "./repro",
  "./repro # a comment; more\n",
  "cd . && ./repro",
  "cd .\n./repro   'a b'  \\\n c 2>&1 >log",
  "false || true\n./repro",
  "if test -e absent; then rm absent; fi\n./repro",
  "if test -e absent\nthen\n  rm absent\nelse\n  true\nfi\n./repro",
  "(cd . && ./repro)",
  "echo input | ./repro",
  "yes | ./repro",
  "./repro 2>&1 | tee log",
  "./repro || exit 1",
  "cd . || exit 1\n./repro || exit 1",
  "trap 'rm -f log' EXIT\n./repro",
  "set +e\n./repro\ncode=$?\nexit $code",
  "for n in 1 2; do ./repro $n; done",
  "./repro <<EOF\nsome; text\nEOF",
  'test "$(echo a)" = b',
  "[[ 1 = 1 && 1 = 2 ]]",
  "! true",
  "exec ./repro",
])("the failure of %j is that of its last command", async (script) => {
  const { kind, code, setUpFailure } = await run(script, { expectsFailure: true });
  expect([kind, code > 0, setUpFailure]).toEqual(["exited", true, undefined]);
});

test.each([
  "cd missing && ./repro",
  "cd missing; ./repro",
  "cd missing\n./repro",
  "cd missing || exit 1\n./repro",
  "cd missing && ./repro || exit 1",
  "cd missing && true\necho ready\n./repro",
  "(cd missing && ./repro)",
  "{ cd missing; ./repro; }",
  "./repro\n./repro",
  "for n in 1 2; do test $n = 1; true; done",
  "x=$(false)\n./repro",
  "cat missing | ./repro",
  "cat missing | sort",
  "cat missing | ./repro | tee log",
  "true | tee missing/log",
  "./repro 'unclosed",
])("the failure of %j is one of its set-up", async (script) => {
  expect(await run(script, { expectsFailure: true })).toMatchObject({ setUpFailure: expect.any(String) });
});

test("a named shell that cannot tell set-up from the bug runs only a single command under expect: fail", async () => {
  const options = { shell: "sh", expectsFailure: true };

  expect(await run("cd missing && ./repro", options)).toMatchObject({ kind: "no_start" });
  expect(await run("./repro", options)).toMatchObject({ code: 3 });
});

test("tracing changes nothing that a script sees", async () => {
  const script = 'echo a b; echo "$_ $LINENO"\nfalse | true || echo "$? ${PIPESTATUS[*]}"; set -x; true';

  expect(await run(script, { expectsFailure: true })).toMatchObject({
    stdout: "a b\nb 1\n1 1 0\n",
    stderr: "+ true\n",
  });
});

test.each([["./killed; echo ok"], ["./killed | tee log"], ["./killed | false"], [["sh", "-c", "exit 137"]]])(
  "%j counts as ended by a signal",
  async (command) => {
    expect(await run(command)).toMatchObject({
      kind: "signalled",
      signal: expect.stringContaining("SIGKILL"),
    });
  },
);

test.each([
  ["kill -PIPE $$", 141],
  ["exit 128", 128],
  ["exit 255", 255],
])("%j is a plain failure", async (script, code) => {
  expect(await run(["sh", "-c", script])).toMatchObject({ kind: "exited", code });
});

test("bash reads no start-up file and imports no function, even when its input is a socket", async () => {
  const hostile = {
    HOME: cwd,
    BASH_ENV: join(cwd, ".bashrc"),
    "BASH_FUNC_echo%%": "() { printf replaced; }",
  };
  const { stdout } = await run('echo "$BASH_ENV"', { env: { ...env, ...hostile }, stdin: "" });

  expect(stdout).toBe(`${hostile.BASH_ENV}\n`);
});
