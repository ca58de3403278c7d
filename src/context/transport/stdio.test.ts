import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { hostOf, namesOf, path, processProvider } from "../../../test/support/providers/hosts.ts";

const patiently = { timeout: 20_000 };

test.each([
  ["handshake", "incompatible_version"],
  ["consent-scope", "egress is false"],
  ["correlation", "did not copy the query's id"],
  ["hang-handshake", "did not answer the handshake", "1s"],
  ["hang-query", "did not answer", "2s"],
  ["flood-notifications", "did not answer", "2s"],
  ["die-handshake", "exited with code 3: Error: out of order"],
  ["die-query", "exited with code 3"],
  ["garbage", "not JSON: Listening on [1mstdin"],
  ["flood-stdout", "more than 16 MiB"],
])(
  "a provider in mode %s costs only its own frames, and leaves no process",
  async (mode, words, timeout = "30s") => {
    const bad = processProvider({ modes: [mode, "child"] }, { timeout });
    const { host, request } = hostOf({ bad, good: processProvider() });

    const { frames, notices } = await host.retrieve(request);
    await host.close();

    expect(namesOf(frames)).toEqual(["good/refunds", "good/shipping"]);
    expect(notices).toEqual([expect.stringContaining(words)]);
    expect(bad.living()).toEqual([]);
  },
);

test.each([["proviso-no-such-program"], [""], ["a\0b"]])("the program %j is a notice", async (program) => {
  const { host, request } = hostOf({ a: { document: { command: [program] } } });

  expect((await host.retrieve(request)).notices).toEqual([expect.stringContaining("did not start")]);
});

test.each(["flood-stderr", "stubborn"])(
  "closing ends a provider in mode %s and its children",
  async (mode) => {
    const a = processProvider({ modes: [mode, "child", "detached-child"] });
    const { host, request } = hostOf({ a });

    expect((await host.retrieve(request)).frames).toHaveLength(2);
    expect(a.living()).toHaveLength(3);
    await host.close();
    expect(a.living()).toEqual([]);
  },
);

test("a provider that crashes leaves no child behind, not even one in its own session", async () => {
  const a = processProvider({ modes: ["die-query", "detached-child"] });
  const { host, request } = hostOf({ a });

  await host.retrieve(request);
  await host.close();

  expect(a.started()).toHaveLength(2);
  expect(a.living()).toEqual([]);
});

test("a provider that just failed is left alone, and is tried again a little later", async () => {
  const a = processProvider({ modes: ["die-query"] });
  const { host, request } = hostOf({ a });

  await Promise.all([1, 2, 3].map(() => host.retrieve(request)));
  expect(a.started()).toHaveLength(1);

  a.set({});
  await expect.poll(async () => (await host.retrieve(request)).frames, patiently).toHaveLength(2);
});

test("an interrupted request ends at once, and is not held against the provider", async () => {
  const a = processProvider({ modes: ["hang-query"] }, { timeout: "1h" });
  const { host, request } = hostOf({ a });
  const stop = new AbortController();

  const interrupted = host.retrieve(request, undefined, stop.signal);
  await expect.poll(a.types, patiently).toContain("query");
  stop.abort();
  expect((await interrupted).notices).toEqual(["provider a was interrupted"]);

  a.set({});
  expect((await host.retrieve(request)).frames).toHaveLength(2);
});

test.each([
  ["ends by itself", [], ["stubborn"]],
  ["is killed", ["stay"], ["stubborn"]],
  ["is killed while its provider would exit", ["stay"], []],
])("a program that never closes its host and %s leaves no process", async (_, stay, modes) => {
  const a = processProvider({ modes: [...modes, "child", "detached-child"] });
  const args = [
    "--import",
    "tsx",
    "test/support/providers/idle-host.ts",
    JSON.stringify(a.document.command),
    ...stay,
  ];
  const program = spawn(process.execPath, args, { env: { PATH: path } });
  const exit = once(program, "exit");
  onTestFinished(() => void program.kill());

  expect(String(await once(program.stdout, "data"))).toBe("2\n");
  if (stay.length > 0) program.kill("SIGKILL");

  expect(await exit).toEqual(stay.length > 0 ? [null, "SIGKILL"] : [0, null]);
  expect(a.started()).toHaveLength(3);
  await expect.poll(a.living, patiently).toEqual([]);
});
