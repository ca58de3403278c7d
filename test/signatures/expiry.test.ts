import { afterEach, expect, vi } from "vitest";
import { check, review, ship, stateOf, step, test } from "../support/session.ts";
import { keyOf } from "./keys.ts";

const hourly = { valid_for: "1h" };
const pass = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);

afterEach(() => void vi.useRealTimers());

test("an approval is stale when too old or dated in the future, and can be given again", async ({
  session,
}) => {
  const { project, trail } = await session([review(hourly), ship]);
  await project.run("proviso.yaml");
  await project.decide("review", "approved");

  pass(-10);
  expect((await project.authorize("ship")).explanation).toContain("dated in the future");
  pass(60);
  expect((await project.authorize("ship")).authorized).toBe(true);
  pass(20);
  expect((await project.resume()).reason).toContain("its approval expired at");
  expect(trail()).toBe("");

  expect((await project.decide("review", "approved")).recorded).toBe(true);
  expect((await project.resume()).status).toBe("succeeded");
});

test.for([
  ["a check", check("t", "a", {}, hourly), "t t"],
  ["each item", check("t", "a", { each: { in: [1, 2] } }, hourly), "t t t t"],
  ["a group's step", { id: "g", parallel: [step("t")], gate: { binds: ["a"], ...hourly } }, "t t"],
  ["a group's check", { id: "g", parallel: [check("t", "a")], gate: { binds: ["a"], ...hourly } }, "t t"],
])("%s runs again once expired, and not before", async ([, first, expected], { session }) => {
  const { project, trail } = await session([first]);
  await project.run("proviso.yaml");

  pass(50);
  await project.resume();
  pass(20);
  expect(stateOf(await project.status(), first.id)).toBe("stale");

  expect(stateOf(await project.resume(), first.id)).toBe("satisfied");
  expect(trail()).toBe(expected);
});

test("a quorum expires with its oldest signature", async ({ session }) => {
  const { files, project } = await session([
    review({ ...hourly, approvers: { signers: "signers", quorum: 2 } }),
  ]);
  const [x, y] = ["x", "y"].map((name) => keyOf(files, name));
  files.write({ signers: `${x.line}\n${y.line}` });
  await project.run("proviso.yaml");

  await project.decide("review", "approved", { key: x.file });
  pass(40);
  await project.decide("review", "approved", { key: y.file });
  pass(40);
  expect((await project.status()).gates[0]).toMatchObject({
    state: "stale",
    approvers: { signed_by: ["y@example.com"] },
  });

  expect((await project.decide("review", "approved", { key: x.file })).state).toBe("satisfied");
});
