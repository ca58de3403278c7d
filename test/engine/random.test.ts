import fc from "fast-check";
import { review, test } from "../support/session.ts";

const target = fc.option(fc.constantFrom("draft", "tests", "review", "ship", "smoke", "$done", "$fail"), {
  nil: undefined,
  freq: 2,
});

const edit = fc.record({ file: fc.constantFrom("a", "b"), text: fc.constantFrom("1", "2", "bad") });

const story = fc.record({
  tests: fc.record({ failed: target, stale: target, rejected: target }),
  review: fc.record({ changes_requested: target, rejected: target, stale: target }),
  smoke: fc.record({ passed: target, failed: target }),
  drafts: fc.array(edit, { maxLength: 3 }),
  moves: fc.array(
    fc.oneof(
      edit,
      fc.constantFrom("rejected", "changes_requested", "waived"),
      { arbitrary: fc.constant("approved"), weight: 3 },
      { arbitrary: fc.constant("resume"), weight: 4 },
    ),
    { minLength: 12, maxLength: 20 },
  ),
});

test("however a run is routed and edited, an effect needs its own approval of checked bytes", async ({
  session,
  expect,
}) => {
  let effects = 0;

  for (const { drafts, moves, ...on } of fc.sample(story, {
    seed: 2,
    numRuns: 30,
  })) {
    const faults: string[] = [];
    const bytes = () => `${files.read("a")} ${files.read("b")}`;
    const told = JSON.stringify({ on, drafts, moves });
    let checked: string | undefined;
    let approved: string | undefined;

    const handlers = {
      draft() {
        for (const { file, text } of drafts.splice(0, 1)) files.write({ [file]: text });
      },
      tests() {
        checked = files.read("b");
        if (checked === "bad") throw new Error("bad");
      },
      ship() {
        if (approved !== bytes()) faults.push(`shipped ${bytes()} on an approval of ${approved}`);
        if (checked !== files.read("b") || checked === "bad") faults.push("shipped unchecked bytes");
        approved = undefined;
        effects += 1;
      },
      smoke() {
        if (files.read("a") === "2") throw new Error("smoke");
      },
    };
    const steps = [
      { id: "draft", call: "draft" },
      { id: "tests", call: "tests", gate: { binds: ["b"] }, on: on.tests },
      review({ depends_on: ["tests"] }, { on: on.review }),
      { id: "ship", call: "ship", requires: "ship" },
      { id: "smoke", call: "smoke", on: on.smoke },
    ];
    const { project, files } = await session(steps, {}, { handlers });
    await project.run();

    for (const move of moves) {
      if (typeof move === "object") files.write({ [move.file]: move.text });
      else if (move === "resume") expect((await project.resume()).status, told).not.toBe("running");
      else if ((await project.decide("review", move, { comment: "why" })).recorded) {
        approved = move === "approved" ? bytes() : undefined;
      }
    }

    expect(faults, told).toEqual([]);
  }

  expect(effects).toBeGreaterThan(5);
});
