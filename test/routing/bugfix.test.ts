import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "../support/project.ts";

const example = join(import.meta.dirname, "../../examples/bugfix");
const readme = readFileSync(join(example, "README.md"), "utf8");
const block = (language) => new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "ms").exec(readme)[1];
const inRepo = { cwd: "repo" };

async function setUp(project) {
  await project.exec(["sh", join(example, "setup.sh"), "repo"]);

  return async (...args) => (await project.exec(["git", ...args], inRepo)).stdout;
}

test.concurrent("the example's commands merge a fix and show its cost", async ({ scratch, expect }) => {
  const project = scratch();
  const script = `cd "$0"\n${block("sh")}git show main:src/median.mjs`;
  const { code, stdout, stderr } = await project.exec(["sh", "-ec", script, example], {
    env: { TMPDIR: project.dir },
  });

  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/into main\..*0\.08.*sorted\.length % 2 === 1/s);
});

test.concurrent("the tests send the first fix back, and only approved bytes are merged", async ({
  scratch,
  expect,
}) => {
  const project = scratch();
  const git = await setUp(project);
  const { json } = await project.run("run", "--json", inRepo);

  expect(json.waiting).toMatchObject([{ step: "review", for: "decision" }]);
  expect(json.steps[1]).toMatchObject({ id: "fix", visits: 2 });
  expect(json.budgets).toMatchObject([{ spent: "0.08", unknown_calls: 0 }]);
  await project.run("approve", "review", inRepo);

  const approved = project.read("repo/src/median.mjs");
  project.write({ "repo/src/median.mjs": `${approved}// unseen\n`, "repo/staged.txt": "unseen" });
  await git("add", "staged.txt");
  expect((await project.run("resume", inRepo)).code).toBe(3);

  project.write({ "repo/src/median.mjs": approved });
  expect((await project.run("resume", inRepo)).code).toBe(0);
  expect(await git("diff", "--name-only", "main~", "main")).toBe("src/median.mjs\n");
  expect(await git("show", "main:src/median.mjs")).toBe(approved);
  expect(await git("status", "--short", "src")).toBe("");

  const { tasks } = (await project.run("strategy", "--json", inRepo)).json;
  expect(tasks[0].agents).toMatchObject([{ agent: "fixer", acceptance: 0.6667, cost: "0.08" }]);
});

test.concurrent("one line hands the fix to Claude Code", async ({ scratch, expect }) => {
  const project = scratch();
  await setUp(project);
  project.write({
    "repo/proviso.yaml": project.read("repo/proviso.yaml").replace(/^ {2}fixer:.*\n/m, block("yaml")),
  });

  const { json } = await project.run("run", "--json", inRepo);
  expect(json.reason).toMatch(/fixer \((availability|credential)/);
});
