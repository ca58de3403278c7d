import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostOf, namesOf, processProvider, receiptsFor } from "../../../test/support/providers/hosts.ts";

test("providers share one budget, and the usage report adds up", async () => {
  const [a, b] = [processProvider(), processProvider({ modes: ["no-correlation", "chatty"] })];
  const { host, request } = hostOf({ b, a });

  const { frames, notices, usage } = await host.retrieve({ ...request, maxTokens: 101, maxFrames: 3 });

  expect(namesOf(frames)).toEqual(["a/refunds", "a/shipping", "b/refunds"]);
  expect(notices).toEqual(["provider b served shipping.md, which was dropped to fit the budget"]);
  expect([b, a].map((one) => one.received()[1].query.max_tokens)).toEqual([51, 50]);
  expect([b, a].map((one) => typeof one.received()[1].id)).toEqual(["undefined", "string"]);
  expect(usage).toMatchObject({
    budget_requested: 101,
    budget_consumed: 19,
    providers: [
      { provider_id: "b", frames_served: 1, frames_rejected: 1, token_cost: 6 },
      { provider_id: "a", frames_served: 2, frames_rejected: 0, token_cost: 13 },
    ],
  });
});

test.each([
  ["budget-honesty", "claims 5 tokens but costs 6", 1],
  ["frame-validity", "score", 1],
  ["kinds-filter", "kind fact was not asked for", 0],
])("with a provider that fails %s, the bad frames are dropped with a notice", async (mode, words, left) => {
  const { host, request } = hostOf({ a: processProvider({ modes: [mode] }) });

  const { frames, notices } = await host.retrieve({ ...request, kinds: ["doc"] });

  expect(frames).toHaveLength(left);
  expect(notices[0]).toContain(words);
});

test("an answer over the budget is discarded whole", async () => {
  const { host, request } = hostOf({ a: processProvider({ modes: ["over-budget"] }) });

  expect(await host.retrieve({ ...request, maxTokens: 10 })).toMatchObject({
    frames: [],
    notices: [expect.stringContaining("13 tokens where 10 were allowed")],
    usage: { providers: [{ frames_rejected: 2, token_cost: 0 }] },
  });
});

test.each([
  ["bad_request", 1, 1],
  ["budget_unsatisfiable", 1, 1],
  ["acme:odd", 1, 1],
  ["unsupported_representation", 2, 1],
  ["unavailable", 3, 1],
  ["shutting_down", 2, 2],
])("the error %s leads to %i queries in %i processes", async (code, queries, processes) => {
  const a = processProvider({ modes: [`error:${code}`] });
  const { host, request } = hostOf({ a });

  expect((await host.retrieve(request)).notices).toEqual([expect.stringContaining(code)]);
  expect(a.types().filter((type) => type === "query")).toHaveLength(queries);
  expect(a.started()).toHaveLength(processes);
});

test("a command runs in the project with only PATH, HOME and what is passed", async () => {
  const a = processProvider({ modes: ["environment"] }, { pass_env: ["WANTED", "UNSET"] });
  const { host, request, dir } = hostOf({ a }, { WANTED: "1", OTHER: "2" });

  const [cwd, names] = JSON.parse((await host.retrieve(request)).frames[0]?.content ?? "");

  expect(cwd).toBe(realpathSync(dir));
  expect(names.filter((name: string) => !name.startsWith("__CF"))).toEqual(["HOME", "PATH", "WANTED"]);
});

test.each(["die-query", "error:internal"])(
  "a secret that a provider repeats (%s) is in no notice",
  async (mode) => {
    const a = processProvider({ modes: [mode] }, { pass_env: ["SECRET"] });
    const { host, request } = hostOf({ a }, { SECRET: "hunter2" });

    expect((await host.retrieve(request)).notices[0]).toMatch(/(order|wrong) \*\*\*$/);
  },
);

test("nothing but the handshake reaches an egress provider until each scope has a matching receipt", async () => {
  const a = processProvider({ scopes: ["local-only", "org-tenant", "acme:index"] });
  const { host, request, receipts } = hostOf({ a });
  const right = await receiptsFor(host, "a");

  for (const change of [{ provider_id: "b" }, { target: "x" }, { provider_name: "x" }, { scope: "egress" }]) {
    receipts.splice(
      0,
      2,
      ...right.map((receipt, index) => (index === 0 ? receipt : { ...receipt, ...change })),
    );
    expect((await host.retrieve(request)).notices[0]).toMatch(/for acme:index;.*`proviso context consent a`/);
  }
  expect(a.types()).toEqual(["handshake"]);

  receipts.splice(0, 2, ...right);
  const { frames } = await host.retrieve(request);
  receipts.length = 0;

  expect(await host.verify(frames)).toMatchObject([{ reason: "VerifyFailed" }, { reason: "VerifyFailed" }]);
  expect(namesOf((await host.retrieve(request, frames)).frames)).toEqual([
    "a/refunds lapsed",
    "a/shipping lapsed",
  ]);
  expect(a.types()).toEqual(["handshake", "query"]);
});

test("a files provider follows an edit and its undoing, and makes no home folder", async () => {
  const { host, request, dir } = hostOf({ docs: { document: { files: ["*.md", "!old.md"] } } });
  const write = (name: string, days: string) =>
    writeFileSync(join(dir, name), `# Refunds\n\nRefunds take ${days} days.\n`);
  write("refunds.md", "five");
  write("old.md", "nine");

  const first = await host.retrieve(request);
  write("refunds.md", "eleven");
  const second = await host.retrieve(request, first.frames);
  write("refunds.md", "five");

  expect(first.frames).toHaveLength(1);
  expect(second.text).toContain("eleven");
  expect((await host.retrieve(request, second.frames)).frames).toEqual(first.frames);
  expect(existsSync(join(dir, ".proviso"))).toBe(false);
});
