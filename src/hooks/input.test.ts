import { describe, expect, test } from "vitest";
import { agents } from "../../test/hooks/agents.ts";
import { agentHosts, detectHost } from "./hosts/table.ts";
import { parseToolCall } from "./input.ts";

describe.each(Object.entries(agents))("%s's", (name, agent) => {
  const parse = (event) => parseToolCall(agentHosts[name], { cwd: "/p", ...agent.common, ...event });

  test("shell tool is Bash, in the folder that it was given", () => {
    expect(parse(agent.shell("ls"))).toMatchObject({ cwd: "/p", command: "ls", paths: [], texts: ["ls"] });
    expect(parse(agent.shell("ls", "/q")).cwd).toBe("/q");
    expect(parse(agent.shell("ls")).names).toContain("Bash");
    expect(() => parse(agent.shell(undefined))).toThrow("with no command");
  });

  test.each([
    ["read", "Read"],
    ["write", "Write"],
    ["edit", "Edit"],
  ])("%s tool is %s, and is matched by its absolute path too", (kind, common) => {
    const call = parse(agent[kind]("src/a b.js"));

    expect(call.names).toContain(common);
    expect(call.paths).toContain("src/a b.js");
    expect(call.texts).toContain("/p/src/a b.js");
  });

  test("write that names no file is refused", () => {
    expect(() => parse(agent.write(""))).toThrow("with no path");
  });

  test("MCP tool has the common name", () => {
    expect(parse(agent.mcp).names).toContain("mcp__git-hub__merge_pr");
  });
});

test("a patch names every file that it adds, changes, moves or deletes, with either line ending", () => {
  const lines = ["*** Update File: a", "*** Move to: b", "+*** Add File: no", " *** Delete File: c "];
  const event = { tool_name: "apply_patch", tool_input: { command: lines.join("\r\n") } };

  expect(parseToolCall(agentHosts.codex, event).paths).toEqual(["a", "b", "c"]);
});

test("a relative folder of a shell tool is under the event's", () => {
  expect(parseToolCall(agentHosts.gemini, { cwd: "/p", ...agents.gemini.shell("ls", "sub") }).cwd).toBe(
    "/p/sub",
  );
});

test.each(["claude-code", "gemini", "cursor", "copilot"])("%s is told from its event", (name) => {
  expect(detectHost({ ...agents[name].common, ...agents[name].read("a") }).name).toBe(name);
});
