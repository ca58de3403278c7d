import { expect, test } from "vitest";
import { compile } from "./compile.ts";
import { usesWorkingDirectory } from "./working-directory.ts";

const ask = { id: "ask", gate: { binds: ["input:version"] } };
const look = { id: "look", retrieve: { from: ["docs"], goal: "news" } };
const remote = { docs: { url: "https://docs.example/context" } };

const touches = (steps, more = {}) =>
  usesWorkingDirectory(compile({ workflow: { name: "w", inputs: { version: {} }, steps, ...more } }));

test("gates on values, and frames from a provider on the network, need no folder", () => {
  expect(touches([ask])).toBe(false);
  expect(touches([look, { id: "ok", gate: { binds: ["context:look"] } }], { providers: remote })).toBe(false);
});

test.for([
  ["a command", [{ id: "a", run: "true" }]],
  ["a function", [{ id: "a", call: "notify" }]],
  ["a look for files", [{ id: "a", files_exist: ["a"] }]],
  ["a command in a group", [{ id: "a", parallel: [{ id: "b", run: "true" }] }]],
  ["a file subject", [{ id: "a", gate: { binds: ["input:version", "a.md"] } }]],
  ["a git subject", [{ id: "a", gate: { binds: ["git:."] } }]],
  ["a probe", [{ ...look, idempotent: false, probe: "true" }], remote],
  ["items that are files", [{ ...look, each: { in: { files: "*.md" } } }], remote],
  ["a provider of files", [look], { docs: { files: "*.md" } }],
  ["a provider that is a command", [look], { docs: { command: ["serve"] } }],
  ["a provider on loopback", [look], { docs: { url: "http://127.0.0.1:1/" } }],
])("%s needs the folder", ([, steps, providers]) => {
  expect(touches([ask, ...steps], providers && { providers })).toBe(true);
});
