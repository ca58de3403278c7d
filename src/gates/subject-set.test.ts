import { expect, test } from "vitest";
import { SubjectSet } from "./subject-set.ts";

const now = { a: "sha256:1", b: "sha256:2" };
const bound = new SubjectSet(new Map(Object.entries(now).map(([key, digest]) => [key, { digest }])));

test("known subjects stand in for those found when they are the same, in any order", () => {
  const known = { b: "sha256:2", a: "sha256:1" };

  expect(bound.equalsSubjects(known, Object.keys(known).length)).toBe(true);
});

test.each([
  ["are empty", {}],
  ["lack a key", { a: "sha256:1" }],
  ["have one more key", { ...now, c: "sha256:3" }],
  ["have another key", { a: "sha256:1", c: "sha256:2" }],
  ["have another digest", { ...now, b: "sha256:3" }],
  ["have two digests swapped", { a: "sha256:2", b: "sha256:1" }],
])("known subjects that %s never stand in for those found", (_, known) => {
  expect(bound.equalsSubjects(known, Object.keys(known).length)).toBe(false);
});
