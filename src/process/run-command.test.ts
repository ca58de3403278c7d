import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test, vi } from "vitest";
import { trackDescendants } from "./process-set.ts";
import { readRecord } from "./record.ts";
import { runCommand } from "./run-command.ts";
import { lockHasSurvivors, terminateSurvivors } from "./survivors.ts";
import { processTable, psTable } from "./table.ts";

const cwd = mkdtempSync(join(tmpdir(), "proviso-process-"));
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

const env = { PATH: "/usr/bin:/bin" };
const folder = join(cwd, "records");
const onLinux = test.skipIf(process.platform !== "linux");
const alive = (pid) => processTable.list().some((one) => one.pid === Number(pid));

async function run(command, options = {}) {
  const record = { folder, name: randomUUID() };
  const output = { stdout: "", stderr: "" };
  const stopper = new AbortController();
  const onOutput = (stream, bytes) => {
    output[stream] += bytes;
    return options.react?.(stopper, output);
  };

  const result = await runCommand({
    command,
    cwd,
    env,
    record,
    signal: stopper.signal,
    onOutput,
    ...options,
  });
  expect(existsSync(join(folder, record.name))).toBe(false);
  return { ...result, ...output };
}

test("a shell string gives its code and both streams, and reads only the input that it was given", async () => {
  expect(await run("cat; echo e >&2; exit 3")).toEqual({
    kind: "exited",
    code: 3,
    stdout: "",
    stderr: "e\n",
  });
  expect(await run("cat", { stdin: "é" })).toMatchObject({ stdout: "é" });
  expect(await run("true", { stdin: "x".repeat(3e6) })).toMatchObject({ code: 0 });
  expect(await run("kill -9 $$")).toMatchObject({ kind: "signalled", signal: "SIGKILL" });
});

test("a script can write to /dev/stdout and /dev/stderr, command after command", async () => {
  for (let round = 0; round < 20; round++) {
    const result = await run(`echo ${round} > /dev/stdout; echo e > /dev/stderr`);
    expect(result).toEqual({ kind: "exited", code: 0, stdout: `${round}\n`, stderr: "e\n" });
  }
});

test("an argv stays text", async () => {
  expect(await run(["echo", "it's $(touch x)"])).toMatchObject({ stdout: "it's $(touch x)\n" });
});

test.each([
  ["was not found", ["no-such-program"], {}],
  ["not executable", [cwd], {}],
  ["names no program", [], {}],
  ["working folder", "true", { cwd: join(cwd, "absent") }],
  ["too long", ["true", "x".repeat(3e6)], {}],
  ["NUL", "a\0b", {}],
  ['"A" holds a NUL', "true", { env: { A: "\0" } }],
  ["stopped", "true", { signal: AbortSignal.abort() }],
])("a command that cannot start says why: %s", async (reason, command, options) => {
  expect(await run(command, options)).toMatchObject({
    kind: "no_start",
    reason: expect.stringContaining(reason),
  });
});

onLinux("an abort ends those that ignore TERM or left the group, while the receiver hangs", async () => {
  const result = await run(
    "trap '' TERM; sleep 99 & a=$!; b=$(setsid sleep 99 >&- & echo $!); echo $$ $a $b; wait",
    {
      react: (stopper) => new Promise(() => stopper.abort()),
    },
  );
  expect(result.kind).toBe("aborted");
  expect(result.stdout.split(" ").map(alive)).toEqual([false, false, false]);
});

test("a normal exit ends the rest of the group", async () => {
  const result = await run("sleep 99 & echo $!");
  expect([result.code, alive(result.stdout)]).toEqual([0, false]);
});

onLinux(
  "a daemon that holds the pipes is neither awaited nor killed, even when it writes later",
  async () => {
    const daemon = "touch up; until [ -e go ]; do sleep 0.05; done; echo late; touch done";
    const result = await run(`setsid sh -c '${daemon}' & until [ -e up ]; do sleep 0.01; done; echo hi`);
    expect(result).toMatchObject({ code: 0, stdout: "hi\n" });

    writeFileSync(join(cwd, "go"), "");
    await vi.waitFor(() => expect(existsSync(join(cwd, "done"))).toBe(true), 20_000);
  },
);

test("a slow receiver holds the command back and loses nothing", async () => {
  let seenAtEnd = 0;
  const result = await run("head -c 6000000 /dev/zero; echo end >&2", {
    react: (_, { stdout, stderr }) => {
      if (stderr) seenAtEnd ||= stdout.length;
      return sleep(2);
    },
  });
  expect(result.stdout.length).toBe(6e6);
  expect(seenAtEnd).toBeGreaterThan(4e6);
});

test.each([(error) => Promise.reject(error), (error) => expect.fail(error.message)])(
  "a failing receiver ends the command, and its error comes back (%#)",
  async (raise) => {
    let pid: string;
    const react = (_, { stdout }) => {
      pid = stdout;
      return raise(new Error("no room"));
    };
    await expect(run("echo $$; sleep 99", { react })).rejects.toThrow("no room");
    expect(alive(pid)).toBe(false);
  },
);

test("the marks of an outer proviso are kept", async () => {
  const result = await run("echo $PROVISO_PROCESS_MARKS", { env: { PROVISO_PROCESS_MARKS: "outer" } });
  expect(result.stdout).toMatch(/outer [0-9a-f-]{36}\n$/);
});

onLinux.each([true, false])(
  "survivors with no environment are found (pid recorded: %s)",
  async (recorded) => {
    const record = { folder, name: randomUUID(), lock: ["db"] };
    const command = [
      "env",
      "-i",
      "sh",
      "-c",
      `sleep 99 3<&- & echo $$ $! > ${record.name}; kill -9 $PPID; wait`,
    ];
    const source = `
    const { runCommand } = await import(${JSON.stringify(new URL("run-command.ts", import.meta.url))});
    await runCommand({ ...${JSON.stringify({ command, cwd, env, record })}, signal: new AbortController().signal, onOutput() {} });`;
    await once(spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", source]), "exit");

    const path = join(folder, record.name);
    if (!recorded) writeFileSync(path, readFileSync(path, "utf8").split("\n")[0]);
    const pids = readFileSync(join(cwd, record.name), "utf8").split(" ");
    expect([await lockHasSurvivors(folder, "db"), await lockHasSurvivors(folder, "other")]).toEqual([
      true,
      false,
    ]);

    await terminateSurvivors(record);
    expect([...pids.map(alive), existsSync(path)]).toEqual([false, false, false]);
  },
);

test("a stranger with a recorded pid is left alone", async () => {
  const stranger = spawn("sleep", ["99"], { detached: true });
  const lines = [
    { mark: randomUUID(), lock: ["reused"] },
    { pid: stranger.pid, birth: "1" },
  ];
  writeFileSync(join(cwd, "old"), lines.map((line) => JSON.stringify(line)).join("\n"));
  expect(readRecord({ folder: cwd, name: "old" }).leader.pid).toBe(stranger.pid);

  await terminateSurvivors({ folder: cwd, name: "old" });
  expect(alive(stranger.pid)).toBe(true);
  stranger.kill();
});

test.skipIf(!existsSync("/bin/ps"))("without /proc, ps finds a process by its mark", async () => {
  const mark = randomUUID();
  const child = spawn(process.execPath, ["-e", "setTimeout(() => {}, 99000)"], { env: { MARK: mark } });
  const found = trackDescendants({ mark, lock: [] }, false, psTable)();
  child.kill();
  expect(found.map(({ pid }) => pid)).toEqual([child.pid]);
});

test("under a lease a command runs in its real folder, and leaves nothing among the records", async () => {
  const record = { folder: join(cwd, "leased"), name: "attempt", lease: { holds: () => true } };

  expect(await run("pwd", { record })).toMatchObject({ code: 0, stdout: `${realpathSync(cwd)}\n` });
  expect(readdirSync(record.folder)).toEqual([]);
});

test("no command starts if a successor took over after the writer's last look at its lease", async () => {
  const successor = [];
  const record = { folder, name: randomUUID(), lease: { holds } };

  // All that happens while the writer is paused, just after it has found its lease sound.
  function holds() {
    successor.push(lockHasSurvivors(folder, "production"), terminateSurvivors(record));
    return true;
  }

  expect((await run("touch too-late", { record })).kind).toBe("no_start");
  expect(await Promise.all(successor)).toEqual([false, undefined]);
  expect(existsSync(join(cwd, "too-late"))).toBe(false);
});
