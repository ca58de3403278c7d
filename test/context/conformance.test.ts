import { join } from "node:path";
import { describe } from "vitest";
import { test } from "../support/project.ts";

const provider = ["node", join(import.meta.dirname, "../support/providers/provider.mjs")];

const names = [
  "handshake",
  "consent-scope",
  "frame-validity",
  "verify-honesty",
  "budget-honesty",
  "as-of-temporal",
  "kinds-filter",
  "anchor-relevance",
  "provenance-fixture-consistency",
  "shutdown-clean",
  "malformed-input-tolerance",
  "embedding-fingerprint",
  "correlation",
];

const check = (project, ...command) => project.run("context", "check", "--json", "--", ...command);
const named = ({ json }, wanted) =>
  json.checks.filter(({ status }) => status === wanted).map(({ name }) => name);

describe.concurrent("context check", () => {
  test("passes our own provider, on files as users save them", async ({ scratch, expect }) => {
    const project = scratch({
      "docs/a b.md": "\uFEFF# Conformance\r\n\r\nThe probe, é.\r\n\r\n# Other\r\n\r\nA second probe.",
      "docs/probe.ts": "export function conformanceProbe() {\n  return 1;\n}\n",
    });
    const result = await check(project, "proviso", "context", "serve", "docs");

    expect(result.json.checks.map(({ name }) => name)).toEqual(names);
    expect([result.code, named(result, "failed")]).toEqual([0, []]);
    expect(named(result, "passed")).toEqual(
      expect.arrayContaining(names.filter((name) => !/^(anchor|embedding)/.test(name))),
    );
  });

  test.for([[[]], [["chatty", "reorder-verdicts"]]])(
    "passes an honest provider %j",
    async ([modes], { scratch, expect }) => {
      const result = await check(scratch(), ...provider, ...modes);

      expect([result.code, named(result, "skipped")]).toEqual([0, ["provenance-fixture-consistency"]]);
    },
  );

  test.for([
    ...names.map((name) => [name, name]),
    ["omit-verdict", "verify-honesty"],
    ["die-verify", "verify-honesty"],
    ["die-handshake", "handshake"],
    ["die-query", "frame-validity"],
    ["flood-stdout", "frame-validity"],
    ["garbage", "frame-validity"],
  ])("a provider in the mode %s fails only %s", async ([mode, name], { scratch, expect }) => {
    const result = await check(scratch(), ...provider, mode);

    expect([result.code, named(result, "failed")]).toEqual([1, [name]]);
  });

  test("says why it skips a check, and fails a program that is not there", async ({ scratch, expect }) => {
    const project = scratch();

    expect((await project.run("context", "check", "--", ...provider, "no-verify")).stdout).toMatch(
      /verify-honesty +skipped +it does not declare verify/,
    );
    expect(named(await check(project, "./absent"), "failed")).toEqual(["handshake"]);
    expect((await project.run("context", "check")).code).toBe(2);
  });
});
