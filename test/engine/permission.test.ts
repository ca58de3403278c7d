import { describe } from "vitest";
import { test } from "../support/project.ts";
import { approved, exits, gateOf, publish, release, review, tests } from "../support/release.ts";

describe.concurrent("permission for an effect", () => {
  test("after a rejection, neither resume nor a new run reaches the effect", async ({ scratch, expect }) => {
    const project = await approved(scratch(release()));
    await exits(project, 0, "reject", "review", "-m", "Not this one.");

    expect(gateOf(await exits(project, 1, "resume"), "review").state).toBe("rejected");
    expect(gateOf(await exits(project, 1, "resume"), "review").state).toBe("rejected");
    await exits(project, 1, "authorize", "publish");

    expect((await exits(project, 3, "run")).waiting).toMatchObject([{ step: "review", for: "decision" }]);
    await exits(project, 3, "resume");
    await exits(project, 1, "authorize", "publish");
    expect(project.lines("effects.log")).toEqual([]);
  });

  for (const target of ["publish", "tests"]) {
    test(`a loop back to ${target} repeats the effect only on a new approval`, async ({
      scratch,
      expect,
    }) => {
      const smoke = { id: "smoke", run: "test $(wc -l < effects.log) -ge 2", on: { failed: target } };
      const project = await approved(scratch(release([tests, review, publish, smoke])));

      expect((await exits(project, 3, "resume")).waiting).toMatchObject([
        { step: "review", for: "decision" },
      ]);
      await exits(project, 3, "resume");
      expect(project.lines("effects.log")).toEqual(["publish"]);

      expect((await exits(project, 0, "approve", "review")).recorded).toBe(true);
      await exits(project, 0, "resume");
      expect(project.lines("effects.log")).toEqual(["publish", "publish"]);
    });
  }

  test("an effect that changes bound files still ends its run well", async ({ scratch, expect }) => {
    const bump = {
      ...publish,
      run: `${publish.run}; echo next >> notes.md; echo // >> src/a.ts`,
      changes: ["notes.md", "src"],
    };
    const project = await approved(scratch(release([tests, review, bump])));

    expect((await exits(project, 0, "resume")).status).toBe("succeeded");
    expect(project.lines("notes.md")).toContain("next");
    expect(project.lines("effects.log")).toEqual(["publish"]);
    expect(project.lines("checks.log")).toEqual(["tests"]);
  });
});
