import { expect, test } from "vitest";
import { applyToProject, createProjectState } from "../journal/project.ts";
import { createRewriteRequest, listWaitingRewrites } from "../journal/rewrites.ts";
import { findRewriteRefusal } from "./pushes.ts";

const rewrite = { remote: "origin", url: "../remote", ref: "refs/heads/main", from: "a", to: "b" };
const hour = 3_600_000;

function record(fact, actor = "human:ann") {
  const project = createProjectState();
  applyToProject(project, { run: "r", rewrite, seq: 1, at: new Date(0).toISOString(), actor, ...fact });

  return project;
}

test("an approval of a rewrite lasts a day, and counts only from a person", () => {
  const approval = { type: "rewrite_decided", decision: "approved" };

  expect(findRewriteRefusal(record(approval), rewrite, 23 * hour)).toBeUndefined();
  expect(findRewriteRefusal(record(approval), rewrite, 24 * hour)).toEqual({ rewrite });
  expect(findRewriteRefusal(record(approval, "agent:codex"), rewrite, 0)).toEqual({ rewrite });
});

test("a request leaves the inbox after a day and can be made again, but a rejection stands", () => {
  const { rewrites: asked } = record({ type: "rewrite_requested" });
  const { rewrites: rejected } = record({ type: "rewrite_decided", decision: "rejected" });

  expect([hour, 25 * hour].map((now) => listWaitingRewrites(asked, now).length)).toEqual([1, 0]);
  expect(createRewriteRequest(asked, "r", rewrite, hour)).toBeUndefined();
  expect(createRewriteRequest(asked, "r", rewrite, 25 * hour)).toMatchObject({ rewrite });
  expect(createRewriteRequest(rejected, "r", rewrite, 25 * hour)).toBeUndefined();
});
