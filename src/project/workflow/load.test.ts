import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openWorkingTree } from "../../subjects/snapshot/working-tree.ts";
import { compile } from "../../workflow/compile.ts";
import { initProject } from "../admin/init/init.ts";
import { checkWorkflow } from "../queries/check.ts";
import { loadWorkflow } from "./load.ts";

function folder(files) {
  const dir = mkdtempSync(join(tmpdir(), "proviso-workflow-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));

  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }

  return dir;
}

const load = (content) => loadWorkflow(join(folder({ "w.yaml": content }), "w.yaml"));

describe("loading", () => {
  const text = "name: w\nsteps:\n  - id: a\n    run: |\n      one\n      two\n";

  test("a BOM, CRLF and comments change the file's digest but not the plan's", async () => {
    const [clean, saved] = [await load(text), await load(`\ufeff# note\n${text}`.replaceAll("\n", "\r\n"))];

    expect(compile(saved.pinned).digest).toBe(compile(clean.pinned).digest);
    expect(saved.file.digest).not.toBe(clean.file.digest);
  });

  test("another encoding, a huge file and no file each name the cause", async () => {
    await expect(load(Buffer.from(text, "utf16le"))).rejects.toThrow("Save it as UTF-8");
    await expect(load("#".repeat(9_000_000))).rejects.toThrow("over 8 MiB");
    await expect(loadWorkflow(join(folder({}), "w.yaml"))).rejects.toMatchObject({
      code: "WORKFLOW_NOT_FOUND",
    });
  });
});

describe("check", () => {
  test("it counts steps and gates, and has no warning of a script that the gate binds by itself", async () => {
    const workflow = `name: w
steps:
  - {id: tests, run: x, gate: {binds: lib}}
  - {id: review, gate: {binds: w.yaml, depends_on: tests, grants: ship}}
  - {id: ship, requires: ship, run: ./ship.sh}`;
    const dir = folder({ "w.yaml": workflow, "ship.sh": "" });

    expect(await checkWorkflow(join(dir, "w.yaml"))).toMatchObject({ steps: 3, gates: 2, warnings: [] });
  });
});

describe("init", () => {
  const scripts = (scripts) => JSON.stringify({ scripts });

  async function planIn(dir) {
    return compile((await loadWorkflow((await initProject(dir, { force: false })).file)).pinned);
  }

  test.each([
    [{}, []],
    [{ "package.json": scripts({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
    [
      { "package.json": `\ufeff${scripts({ lint: "x --fix", test: "x" })}`, "yarn.lock": "" },
      ["yarn run test"],
    ],
    [{ "Cargo.toml": "", "go.mod": "" }, ["cargo test", "go vet ./...", "go test ./..."]],
    [{ "pyproject.toml": "[tool.pytest]", "uv.lock": "" }, ["uv run python -m pytest"]],
    [{ "tests/test_a.py": "import unittest" }, ["python3 -m unittest discover -s tests"]],
    [{ Makefile: "lint := x\ntest: all\n" }, ["make test"]],
  ])("in %j it writes the checks %j and a review", async (files, commands) => {
    const plan = await planIn(folder(files));

    expect(plan.steps.flatMap(({ action }) => action?.command ?? [])).toEqual(commands);
    expect(plan.steps.at(-1).gate).toMatchObject({ level: "human_oracle", grants: ["push"] });
  });

  test.for([true, false])("the checks bind the project but not its tools' files (git: %s)", async (git) => {
    const dir = folder({ "package.json": scripts({ test: "x" }), "node_modules/.cache/a": "" });
    if (git) execFileSync("git", ["init", "--quiet"], { cwd: dir });

    const { binds } = (await planIn(dir)).gates[0].gate;
    const { files, missing } = await openWorkingTree(dir).snapshot().expand(binds);

    expect(binds[0].kind).toBe(git ? "git" : "path");
    expect([[...files.keys()].sort(), missing]).toEqual([["package.json", "proviso.yaml"], []]);
  });

  test.each([
    ["sub/\n", []],
    ["*\n!*/\n!*.yaml\n", ["git"]],
  ])("under the ignore rules %j it detects %j", async (rules, detected) => {
    const dir = folder({ ".gitignore": rules, "sub/a": "" });
    execFileSync("git", ["init", "--quiet"], { cwd: dir });

    expect((await initProject(join(dir, "sub"), { force: false })).detected).toEqual(detected);
  });

  test("it overwrites only with force", async () => {
    const dir = folder({ "proviso.yaml": "mine" });

    await expect(initProject(dir, { force: false })).rejects.toMatchObject({ code: "WORKFLOW_EXISTS" });
    expect(readFileSync(join(dir, "proviso.yaml"), "utf8")).toBe("mine");
    expect(readFileSync((await initProject(dir, { force: true })).file, "utf8")).toContain("grants: [push]");
  });
});
