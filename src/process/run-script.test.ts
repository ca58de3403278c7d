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
  "if seq 1 200000 | grep -q 1; then exit 1; fi",
  "if seq 1 200000 | grep -q 1; then exit 1; fi; echo shipped",
  "if seq 1 200000 | grep -q 1; then exit 1; else true; fi",
  "if (seq 1 200000 | grep -q 1); then exit 1; fi; echo shipped",
  "if { echo 1; exit 1; } | grep -q 1; then exit 1; fi; echo shipped",
  "set +e; if seq 1 200000 | grep -q 1; then exit 1; fi",
  "has() { seq 1 200000 | grep -q 1; }; if has; then exit 1; fi; echo shipped",
  "! seq 1 200000 | grep -q 1",
  "seq 1 200000 | grep -q 1 && exit 1\necho shipped",
  "seq 1 200000 | grep -q 1 || echo shipped",
])("%j does not pass or go on because of a broken pipe", async (script) => {
  const { code, stdout, advice } = await run(script);
  expect([code > 0, stdout, advice]).toEqual([true, "", expect.stringContaining("broken pipe")]);
});

test("a script that fails for a broken pipe still cleans up", async () => {
  for (const rest of ["", "; echo shipped"]) {
    const { code, stdout } = await run(`trap 'echo clean' EXIT; ! seq 1 200000 | grep -q 1${rest}`);
    expect([code > 0, stdout]).toEqual([true, "clean\n"]);
  }
});

test.each([
  "false && echo tests\necho done",
  "true && ./repro && echo tests; echo done",
  "! grep -q exit repro\necho clean",
  "! cat repro | grep exit\necho clean",
  "x=$(false; echo hi)",
])("%j fails, though bash alone would go on", async (script) => {
  expect(await run(script)).toMatchObject({ code: 1, advice: expect.stringContaining("|| true") });
});

test.each([
  "[ -f x ] && echo y\necho done",
  "[[ -f x && -f y ]] && echo y\n(( 0 )) && echo y\ntrue && test -f x && echo y\necho done",
  "grep -q absent repro && echo y\ncommand -v absent && absent\necho done",
  "./repro && echo y || true\necho done",
  "if ./repro && true; then echo y; else echo n; fi\necho done",
  "! ./repro\n! true && echo y\n! true; code=$?",
  "yes | head -1 || true\nyes | head -1 || code=$?\nyes | head -1 || [[ $? = 141 ]]\necho done",
  "x=$(yes | head -1) || true; { yes || true; } | head -1 && echo done",
  "if ./repro | tee log; then exit 1; fi; ! seq 1 200000 | grep -q x",
  "if grep -q 1 <(seq 1 200000); then echo y | cat; else exit 1; fi",
  "set +o pipefail; if seq 1 200000 | grep -q 1; then echo y; else exit 1; fi",
  "set -u; true | true && echo y",
])("%j passes", async (script) => {
  expect(await run(script)).toMatchObject({ code: 0, stderr: "" });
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
  "f=made; trap 'rm $f' EXIT; false || true; ./repro < repro > $f",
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
  "./repro < missing.json",
  "./repro > nodir/x",
  'f=missing; ./repro 2>/dev/null < "$f" || exit 1',
  "./repro < missing.json | tee log",
  "exec ./repro < missing.json",
])("the failure of %j is one of its set-up", async (script) => {
  expect(await run(script, { expectsFailure: true })).toMatchObject({ setUpFailure: expect.any(String) });
});

test("a named shell that cannot tell set-up from the bug runs only a single command under expect: fail", async () => {
  const options = { shell: "sh", expectsFailure: true };

  expect(await run("cd missing && ./repro", options)).toMatchObject({ kind: "no_start" });
  expect(await run("./repro < missing", options)).toMatchObject({ kind: "no_start" });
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
