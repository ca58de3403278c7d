import { expect, test } from "vitest";
import { parse } from "yaml";
import { checkGuardPatterns } from "./guard-patterns.ts";

const check = (guard) =>
  checkGuardPatterns({ name: "a", steps: [], guards: [{ ...guard, operation: "go" }] });

test.each([
  [{ tool: "bash", match: "git push" }, "tool: Bash, match: git push"],
  [{ tool: "^(edit|WRITE)$" }, "tool: Edit|Write"],
  [{ tool: "Edit, Write" }, "tool: Edit|Write"],
  [{ tool: "Edit | Write" }, "tool: Edit|Write"],
  [{ tool: "Bsah" }, "tool: Bash"],
  [{ tool: "shell" }, "tool: Bash"],
  [{ tool: "*" }, "tool: '.*'"],
  [{ tool: "mcp__my_db" }, "tool: 'mcp__my_db__.*'"],
  [{ tool: "mcp__db__*" }, "tool: 'mcp__db__.*'"],
  [{ tool: "Bash(git push:*)" }, "tool: Bash, match: git push"],
  [{ tool: "Edit(db/**)" }, "tool: Edit, match: 'db/.*'"],
  [{ tool: "edit", match: "db/*.sql" }, "tool: Edit, match: 'db/.*\\.sql$'"],
  [{ tool: "Bash", match: "\bpush\b" }, "tool: Bash, match: '\\bpush\\b'"],
  [{ tool: "Bash", match: "rm -rf $HOME$" }, "tool: Bash, match: 'rm -rf \\$HOME$'"],
])("%j is refused, and the line to write is accepted", async (guard, keys) => {
  const line = `{ ${keys}, operation: go }`;

  expect((await check(guard)).map(({ message }) => message.split("Write: - ")[1])).toEqual([line]);
  expect(await check(parse(line))).toEqual([]);
});

test.each([
  ...["Bash|bash", "(?i)bash", "^Bash$|^Edit$", "Bash(.*)", "Web(Fetch|Search)", ".*Edit", "mcp__.*"],
  ...["Task", "Skill", "Shell", "NotebookEdit", "run_shell_command", "mcp__db__drop", "mcp__fs__(read|edit)"],
])("the tool %j is accepted", async (tool) => expect(await check({ tool })).toEqual([]));

test.each(["\\$HOME", "[$a]b", "a$|b$", "db/*", "db/.*.sql", "a/*\\.sql"])(
  "the match %j is accepted",
  async (match) => expect(await check({ tool: "Edit", match })).toEqual([]),
);
