import { describe } from "vitest";
import { test, until } from "../support/project.ts";
import {
  approved,
  audited,
  codeOf,
  documents,
  edit,
  eventsOf,
  pages,
  queries,
  reviewed,
  why,
  wiki,
  writing,
} from "./projects.ts";

const fromFiles = { ...documents, ...reviewed({ policies: { files: "docs/**/*.md" } }, { max_frames: 2 }) };
const wikis = { north: wiki("north"), south: wiki("south") };
const fromWikis = { ...pages, ...reviewed(wikis) };

const held = async (project) => (await eventsOf(project)).findLast(({ frames }) => frames);

describe.concurrent("an approval that rests on context", () => {
  test("goes stale for a cited paragraph and for no other, and holds when that is back", async ({
    scratch,
    expect,
  }) => {
    const project = await approved(scratch(fromFiles));

    edit(project, "docs/refunds.md", "five years", "three years");
    edit(project, "docs/warranty.md", "ten years", "two years");
    expect(await codeOf(project, "authorize", "publish")).toBe(0);

    edit(project, "docs/refunds.md", "30 days", "14 days");
    expect(await codeOf(project, "authorize", "publish")).toBe(1);
    expect(await why(project)).toBe(
      "publish needs review; review is stale: docs/refunds.md lines 14-15 changed",
    );
    expect((await project.run("why", "review", "--json")).json.next).toEqual(["proviso resume"]);
    expect((await project.run("status")).stdout).toMatch(/stale +docs\/refunds.md lines 14-15 changed\n/);
    expect((await project.run("diff", "review")).stdout).toContain("docs/refunds.md lines 14-15");
    expect(await codeOf(project, "approve", "review")).toBe(1);

    edit(project, "docs/refunds.md", "bicycle within 14 days", "bicycle within 30 days");
    expect(await codeOf(project, "authorize", "publish")).toBe(0);
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  test("names the whole paragraph for an edit to one of its lines", async ({ scratch, expect }) => {
    const rules = Array.from({ length: 19 }, (_, index) => `Refund rule ${index}.\n`).join("");
    const project = await approved(
      scratch({ ...reviewed({ policies: { files: "docs" } }), "docs/refunds.md": "\n".repeat(11) + rules }),
    );
    edit(project, "docs/refunds.md", "rule 7", "rule seven");

    expect(await why(project)).toContain("review is stale: docs/refunds.md lines 12-30 changed");
  });

  test("outlasts lines added above the cited paragraph", async ({ scratch, expect }) => {
    const project = await approved(scratch(fromFiles));
    edit(project, "docs/refunds.md", "## Gift cards\n", "## Vouchers\n\nThere are none.\n\n## Gift cards\n");

    expect(await codeOf(project, "resume")).toBe(0);
  });

  test("shows the edit after a resume, and can be given for the new words", async ({ scratch, expect }) => {
    const project = await approved(scratch(fromFiles));
    edit(project, "docs/refunds.md", "30 days", "14 days");

    expect(await codeOf(project, "resume")).toBe(3);
    expect(await why(project)).toContain("review is stale: docs/refunds.md lines 14-15 changed");
    expect((await project.run("diff", "review", "--json")).json.changes).toMatchObject([
      { label: "docs/refunds.md lines 14-15", patch: expect.stringMatching(/\n-.*30 days.*\n\+.*14 days/) },
    ]);

    await project.run("approve", "review");
    expect(await codeOf(project, "resume")).toBe(0);
    expect(project.read("published.txt")).toContain("within 14 days of delivery");
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  test.for([
    ["edited", (project) => edit(project, "docs/refunds.md", "30 days", "14 days")],
    ["deleted", (project) => project.remove("docs/refunds.md")],
    ["deleted with all the others", (project) => project.remove("docs")],
    ["rewritten", (project) => project.write({ "docs/refunds.md": "# Moved\n\nSee the shop.\n" })],
  ])(
    "holds again when a source that was %s before a resume is back",
    async ([, spoil], { scratch, expect }) => {
      const project = await approved(scratch(fromFiles));
      const before = await held(project);

      spoil(project);
      expect(await codeOf(project, "resume")).toBe(3);

      project.write(documents);
      expect(await codeOf(project, "resume")).toBe(0);
      expect(project.read("published.txt")).toBe(before.output);
      expect(await audited(project)).toMatchObject({ ok: true });
    },
  );

  test("is stale while a provider is down, and holds when it is back", async ({ scratch, expect }) => {
    const project = await approved(scratch(fromWikis));
    const before = await held(project);

    project.write({ "south.down": "" });
    expect(await why(project)).toContain("review is stale: south page parking cannot be verified");
    expect((await project.run("resume", "--json")).json.gates).toMatchObject([{ state: "stale" }]);
    expect(await codeOf(project, "approve", "review")).toBe(1);
    expect(await codeOf(project, "authorize", "publish")).toBe(1);

    project.remove("south.down");
    expect(await codeOf(project, "authorize", "publish")).toBe(0);
    expect(await codeOf(project, "resume")).toBe(0);
    expect(project.read("published.txt")).toBe(before.output);
    expect(await audited(project)).toMatchObject({ ok: true });
  });
});

describe.concurrent("a renewal", () => {
  test("asks only where a frame changed, and keeps the rest byte for byte", async ({ scratch, expect }) => {
    const project = await approved(scratch(fromWikis));
    const before = await held(project);

    edit(project, "north.json", "Open from 9.", "Open from 8.");
    const { json } = await project.run("resume", "--json");

    expect(json.steps[0]).toMatchObject({ id: "background", status: "passed", visits: 1 });
    expect([queries(project, "north"), queries(project, "south")]).toEqual([2, 1]);
    expect((await held(project)).output).toBe(before.output.replace("from 9", "from 8"));
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  test("replaces a changed frame that its provider ranks last", async ({ scratch, expect }) => {
    const project = await approved(scratch(fromWikis));
    const before = await held(project);

    edit(project, "north.json", "Ten", "Six");
    await project.run("resume");

    expect((await held(project)).output).toBe(before.output.replace("Ten", "Six"));
  });

  test("does not ask again for a frame that is gone", async ({ scratch, expect }) => {
    const project = await approved(scratch(fromWikis));
    project.write({ "south.json": "{}" });

    expect(await why(project)).toContain("south page parking is gone");
    expect(await codeOf(project, "resume")).toBe(3);
    expect([queries(project, "north"), queries(project, "south")]).toEqual([1, 1]);
  });

  test("reaches each item of a step inside a group, under a lock", async ({ scratch, expect }) => {
    const files = reviewed(wikis);
    const [background, ...rest] = files["proviso.yaml"].steps;
    const inner = { ...background, each: { in: ["a", "b"] }, gate: { binds: "south.json" } };
    files["proviso.yaml"].steps = [{ id: "group", lock: "wiki", parallel: [inner] }, ...rest];
    const project = await approved(scratch({ ...pages, ...files }));

    edit(project, "north.json", "Ten", "Six");
    expect(await codeOf(project, "resume")).toBe(3);

    project.write(pages);
    expect(await codeOf(project, "resume")).toBe(0);
    expect(project.read("published.txt").match(/Ten euros/g)).toHaveLength(2);
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  const withMeddling = (run) => ({
    ...pages,
    "proviso.yaml": {
      name: "answer",
      providers: { south: wiki("south") },
      steps: [
        { id: "background", retrieve: { goal: "parking" } },
        { id: "meddle", run },
        { id: "draft", ...writing("draft.txt") },
      ],
    },
  });

  test("repeats an idempotent plain step that read the old frames", async ({ scratch, expect }) => {
    const files = reviewed(wikis);
    const [background, review, publish] = files["proviso.yaml"].steps;
    const draft = { id: "draft", idempotent: true, ...writing("draft.txt") };
    files["proviso.yaml"].steps = [background, draft, review, publish];
    const project = await approved(scratch({ ...pages, ...files }));
    edit(project, "north.json", "Ten", "Six");

    expect(await codeOf(project, "resume")).toBe(3);
    expect(project.read("draft.txt")).toContain("Six euros");
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  test("comes before a step that reads the frames", async ({ scratch, expect }) => {
    const project = scratch(withMeddling(`echo '{"parking": "In the square."}' > south.json`));

    expect(await codeOf(project, "run")).toBe(0);
    expect(project.read("draft.txt")).toContain("In the square.");
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  test("that gets no answer keeps the reading step from starting", async ({ scratch, expect }) => {
    const project = scratch(withMeddling("touch south.down"));

    expect(await codeOf(project, "run")).toBe(1);
    expect(project.exists("draft.txt")).toBe(false);

    project.remove("south.down");
    expect(await codeOf(project, "resume")).toBe(0);
    expect(project.read("draft.txt")).toContain("Behind the shop.");
    expect(await audited(project)).toMatchObject({ ok: true });
  });

  test.for([
    ["SIGKILL", "the old words", 0],
    ["SIGKILL", "new words", 3],
    ["SIGINT", "the old words", 0],
  ])(
    "that %s cut short is finished by the next resume, with %s",
    async ([signal, , code], { scratch, expect }) => {
      const project = await approved(scratch(fromWikis));
      project.write({ "south.slow": "", "south.json": '{"parking": "None."}' });

      const { child, done } = project.start("resume");
      await until(() => queries(project, "south") === 2);
      child.kill(signal);
      await done;
      expect(await codeOf(project, "authorize", "publish")).toBe(1);

      project.remove("south.slow");
      if (code === 0) project.write(pages);

      expect(await codeOf(project, "resume")).toBe(code);
      expect((await held(project)).output).toContain(code === 0 ? "Behind the shop." : "None.");
      expect(await audited(project)).toMatchObject({ ok: true });
    },
  );
});
