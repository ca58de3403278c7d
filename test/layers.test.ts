import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "./support/project.ts";

const root = join(import.meta.dirname, "..");

const value = (path: string) => `import { a } from "${path}"; export const b = a;`;
const type = (path: string) => `import type { A } from "${path}"; export type B = A; export const a = 1;`;

const sources = {
  "src/index.ts": `${value("./gates/a.ts")} export * from "./store/a.ts";`,
  "src/cli/fine.ts": value("../project/a.ts"),
  "src/engine/fine.ts": value("../store/a.ts"),
  "src/core/fine.ts": `import "node:crypto"; import "zod";`,
  "src/core/fine.test.ts": `import "node:fs"; import "../store/a.ts";`,
  "src/hooks/fine.ts": value("../project/a.ts"),
  "src/agents/fine.ts": value("../store/a.ts"),
  "src/store/fine.ts": `${value("./sqlite/a.ts")} import "pg";`,
};

const forbidden = {
  "src/cli/bad.ts": ["doors-call-only-project", type("../gates/a.ts")],
  "src/service/bad.ts": ["hosts-import-downward", value("../cli/a.ts")],
  "src/project/bad.ts": ["project-imports-downward", type("../hooks/a.ts")],
  "src/actions/bad.ts": ["engine-imports-downward", value("../project/a.ts")],
  "src/agents/bad.ts": ["evidence-imports-downward", type("../engine/a.ts")],
  "src/git/bad.ts": ["machine-imports-downward", value("../agents/a.ts")],
  "src/project/sqlite.ts": ["back-ends-stay-in-store", type("../store/sqlite/a.ts")],
  "src/service/pg.ts": ["back-ends-stay-in-store", `import "pg";`],
  "src/budgets/bad.ts": ["pure-imports-only-pure", `await import("../store/a.ts");`],
  "src/gates/bad.ts": ["pure-does-no-io", `import "node:fs";`],
  "src/journal/bad.ts": ["pure-uses-pure-packages", `import "pino";`],
  "src/stray/bad.ts": ["every-file-has-a-layer", "export {};"],
  "src/process/loop.ts": ["no-circles", value("./round.ts")],
  "src/core/bad.ts": ["every-import-resolves", value("./absent.ts")],
  "web/bad.ts": ["web-imports-no-rules", value("../src/gates/a.ts")],
};

test("the layer check reports each kind of wrong import, and no right one", async ({ scratch, expect }) => {
  const project = scratch({ ...sources, "src/process/round.ts": type("./loop.ts") });
  symlinkSync(join(root, "node_modules"), project.path("node_modules"));
  for (const [file, [, text]] of Object.entries(forbidden)) project.write({ [file]: text });
  for (const folder of ["cli", "hooks", "project", "engine", "agents", "store", "store/sqlite", "gates"]) {
    project.write({ [`src/${folder}/a.ts`]: "export const a = 1; export type A = 1;" });
  }

  const config = join(root, ".dependency-cruiser.cjs");
  const { json } = await project.exec([
    "node_modules/.bin/depcruise",
    "-c",
    config,
    "-T",
    "json",
    "src",
    "web",
  ]);

  const found = json.summary.violations.map(({ from, rule }) => `${from} ${rule.name} ${rule.severity}`);
  const expected = Object.entries(forbidden).map(([file, [rule]]) => `${file} ${rule} error`);
  expect(found.sort()).toEqual([...expected, "src/index.ts library-exports-project-and-gates error"].sort());
});
