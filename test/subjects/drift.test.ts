import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "vitest";
import { test } from "../support/project.ts";
import { approved, exits, gateOf, release } from "../support/release.ts";

const swap = "mv docs/a.md held && mv docs/b.md docs/a.md && mv held docs/b.md";

const edits = [
  {
    name: "one changed byte",
    edit: "echo 'Version 2 is out.' > notes.md",
    undo: "echo 'Version 1 is out.' > notes.md",
    changed: ["notes.md"],
  },
  {
    name: "a file added under a glob",
    edit: "echo c > docs/c.md",
    undo: "rm docs/c.md",
    changed: ["docs/c.md"],
  },
  { name: "a deleted file", edit: "rm docs/b.md", undo: "echo bravo > docs/b.md", changed: ["docs/b.md"] },
  { name: "a swap of two files", edit: swap, undo: swap, changed: ["docs/a.md", "docs/b.md"] },
];

describe.concurrent("after an approval", () => {
  for (const { name, edit, undo, changed } of edits) {
    test(`${name} stops the effect, and undoing it needs no new approval`, async ({ scratch, expect }) => {
      const project = await approved(scratch(release()));

      await project.exec(["sh", "-c", edit]);
      expect(gateOf(await exits(project, 3, "resume"), "review")).toMatchObject({ state: "stale", changed });
      await exits(project, 1, "authorize", "publish");
      expect(project.lines("effects.log")).toEqual([]);

      await project.exec(["sh", "-c", undo]);
      await exits(project, 0, "resume");
      expect(project.lines("effects.log")).toEqual(["publish"]);
    });
  }

  test("an edit that keeps size and modification time stops the effect until undone", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(release());
    const disguised = (text: string) =>
      project.exec(["sh", "-c", 'cp -p notes.md was && echo "$0" > notes.md && touch -r was notes.md', text]);
    const stamp = () => {
      const { size, mtimeNs, ino } = statSync(project.path("notes.md"), { bigint: true });
      return { size, mtimeNs, ino };
    };

    // A digest cache distrusts fresh files, and this edit must meet one that it trusts.
    await sleep(3500);
    await approved(project);
    const before = stamp();

    await disguised("Version 2 is out.");
    expect(stamp()).toEqual(before);
    expect(gateOf(await exits(project, 3, "resume"), "review").changed).toEqual(["notes.md"]);
    expect(project.lines("effects.log")).toEqual([]);

    await disguised("Version 1 is out.");
    await exits(project, 0, "resume");
    expect(project.lines("effects.log")).toEqual(["publish"]);
  });

  test("changed code needs a new review, even once its tests pass again", async ({ scratch, expect }) => {
    const project = await approved(scratch(release()));
    project.write({ "src/a.ts": "export const a = 2;\n" });

    const view = await exits(project, 3, "resume");
    expect(project.lines("checks.log")).toEqual(["tests", "tests"]);
    expect(gateOf(view, "tests").state).toBe("satisfied");
    expect(gateOf(view, "review")).toMatchObject({ state: "stale", changed: ["src/a.ts"] });
    expect(project.lines("effects.log")).toEqual([]);

    await exits(project, 0, "approve", "review");
    await exits(project, 0, "resume");
    expect(project.lines("effects.log")).toEqual(["publish"]);
  });
});
