import { describe } from "vitest";
import { journalOf } from "../support/journal.ts";
import { type Scratch, test, until } from "../support/project.ts";
import { approved, exits, gateOf, publish, release, review, tests } from "../support/release.ts";

const times = <T>(count: number, start: () => T): T[] => Array.from({ length: count }, start);

async function reviews(project: Scratch): Promise<string[]> {
  const events = await journalOf(project);

  return events
    .filter((event) => event.type === "decision" && event.gate === "review")
    .map((event) => event.decision);
}

describe("commands that race", () => {
  test("of twenty resumes at once, one runs the effect and the rest are told so", async ({
    scratch,
    expect,
  }) => {
    const held = { ...publish, run: `${publish.run}; until [ -e go ]; do sleep 0.05; done` };
    const project = await approved(scratch(release([tests, review, held])));

    const resumes = times(20, () => project.start("resume", "--json"));
    await until(() => resumes.filter(({ child }) => child.exitCode !== null).length >= 19, 50_000);
    project.write({ go: "" });
    const results = await Promise.all(resumes.map(({ done }) => done));

    const answers = results.map(({ code, json }) => `${code} ${json.status ?? json.error.code}`);
    expect(answers.sort()).toEqual(["0 succeeded", ...times(19, () => "1 RUN_BUSY")]);
    expect(project.lines("effects.log")).toEqual(["publish"]);

    await exits(project, 0, "resume");
    expect(project.lines("effects.log")).toEqual(["publish"]);
    await exits(project, 0, "audit");
  });

  test("of two racing decisions, one that was made unaware of the other is refused", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(release());
    await exits(project, 3, "run");

    const results = await Promise.all(
      ["approve", "reject"].map((word) => project.run(word, "review", "-m", "Seen.", "--json")),
    );
    const refused = results.filter(({ code }) => code !== 0).map(({ json }) => json.error);
    const order = await reviews(project);
    const approvedLast = order.at(-1) === "approved";

    expect(order.length + refused.length).toBe(2);
    for (const { message } of refused) expect(message).toContain(`human:tester ${order[0]} review`);
    expect(gateOf(await exits(project, 0, "status"), "review").state).toBe(
      approvedLast ? "satisfied" : "rejected",
    );
    await exits(project, approvedLast ? 0 : 1, "resume");
    expect(project.lines("effects.log")).toEqual(approvedLast ? ["publish"] : []);
    await exits(project, 0, "audit");
  });

  test("a repeated identical decision adds nothing, at once or later", async ({ scratch, expect }) => {
    const project = scratch(release());
    await exits(project, 3, "run");

    const answers = await Promise.all(times(5, () => exits(project, 0, "approve", "review")));
    expect(answers.filter((answer) => answer.recorded)).toHaveLength(1);
    expect(await reviews(project)).toEqual(["approved"]);

    const before = await journalOf(project);
    expect((await exits(project, 0, "approve", "review")).recorded).toBe(false);
    expect(await journalOf(project)).toEqual(before);
  });

  test("ten runs at once on a new store never find it locked", async ({ scratch, expect }) => {
    const project = scratch(release([tests, { id: "build", run: "echo build >> effects.log" }]));

    const results = await Promise.all(times(10, () => project.run("run", "--json")));

    for (const { code, stdout, stderr } of results) {
      expect(stdout + stderr).not.toMatch(/database is locked|SQLITE_BUSY|STORE_BUSY/i);
      expect(code, stdout + stderr).toBe(0);
    }
    expect(new Set(results.map(({ json }) => json.run)).size).toBe(10);
    expect(project.lines("effects.log")).toHaveLength(10);
    await exits(project, 0, "audit");
  });
});
