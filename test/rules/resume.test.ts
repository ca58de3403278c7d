import { setTimeout as sleep } from "node:timers/promises";
import { test } from "../support/project.ts";
import { approvedRun, exits, onBothStores, review, ship, tests, workflow } from "./support.ts";

const build = { id: "build", run: "echo build >> ../checks" };

onBothStores((onStore) => {
  test("resume --from runs steps again, and repeats no effect", async ({ scratch, expect }) => {
    const project = await onStore(scratch(workflow([build, tests, review, ship, { ...build, id: "smoke" }])));
    await approvedRun(project);
    expect((await exits(project, 1, "resume", "--from", "ship")).error.code).toBe("RESUME_FROM_REFUSED");
    expect((await exits(project, 2, "resume", "--from", "shop")).error.code).toBe("STEP_NOT_FOUND");

    await exits(project, 0, "resume", "--from", "build");
    expect((await exits(project, 1, "resume", "--from", "build", "--retry")).error.message).toContain(
      "would repeat ship",
    );
    await exits(project, 0, "resume", "--from", "smoke");
    await exits(project, 0, "audit");

    expect(project.lines("../checks").join(" ")).toBe("build tests build tests build build");
    expect(project.lines("../effects")).toHaveLength(1);
  });
});

test.concurrent("an approval after the deadline is refused", async ({ scratch, expect }) => {
  const project = scratch(workflow([{ ...review, gate: { ...review.gate, deadline: "1ms" } }, ship]));
  expect((await exits(project, 3, "run")).gates[0].deadline).toMatch(/^\d{4}-/);
  await sleep(2);

  expect((await exits(project, 1, "approve", "review")).error.code).toBe("GATE_DEADLINE_PASSED");
  expect((await exits(project, 1, "resume")).reason).toContain("its deadline passed unanswered");
  expect(project.exists("../effects")).toBe(false);
});

test.concurrent.for([["no-such-program --all"], [["no-such-program"]], ["./a"]])(
  "a check that cannot run %j does not call its fix again",
  async ([run], { scratch, expect }) => {
    const project = scratch(workflow([build, { ...tests, run, on: { failed: "build" } }]));

    expect((await exits(project, 1, "run")).reason).toContain("missing or cannot be run");
    expect(project.lines("../checks")).toEqual(["build"]);
  },
);

test.concurrent("status says what holds now", async ({ scratch, expect }) => {
  const project = scratch(workflow([review]));
  const status = async (): Promise<string> => (await project.run("status")).stdout;
  await approvedRun(project);
  expect(await status()).toContain("Why:  review was approved");

  project.write({ a: "2" });
  expect(await status()).toContain("Why:  review is stale: a changed");

  project.write({ a: "1" });
  await exits(project, 0, "resume");
  expect(await status()).toMatch(/^✓ Run \w+ of w succeeded/);

  project.write({ a: "2" });
  expect(await status()).toMatch(/^! review does not hold now/);
  expect(await status()).not.toContain("succeeded");
});
