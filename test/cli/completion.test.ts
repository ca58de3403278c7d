import { existsSync } from "node:fs";
import { describe } from "vitest";
import { test } from "../support/project.ts";

const files = {
  "a.md": "a",
  "proviso.yaml": {
    name: "release",
    steps: [
      { id: "review", gate: { binds: ["a.md"], grants: ["publish"] } },
      { id: "release", requires: "publish", run: "true" },
    ],
  },
};

/** Each loads the script as the manual says, and prints what Tab offers after `proviso` and its arguments. */
const shells = {
  bash: [
    "-c",
    'eval "$(proviso completion bash)"; COMP_WORDS=(proviso "$@"); COMP_CWORD=$#; _proviso; echo "${COMPREPLY[@]}"',
    "bash",
  ],
  zsh: [
    "-c",
    'compdef() {}; compadd() { shift; echo $@ }; eval "$(proviso completion zsh)"; words=(proviso "$@"); CURRENT=$#words; _proviso',
    "zsh",
  ],
  fish: ["-c", 'proviso completion fish | source; echo (complete -C "proviso $argv")'],
};

describe.concurrent("completions", () => {
  for (const [shell, args] of Object.entries(shells)) {
    test(`in ${shell} offer commands and the run's gates`, async ({ scratch, expect, skip }) => {
      skip(shell !== "bash" && !existsSync(`/usr/bin/${shell}`), `${shell} is not installed`);

      const project = scratch(files);
      const offered = async (...words) => (await project.exec([shell, ...args, ...words])).stdout.trim();
      await project.run("run");

      expect(await offered("requ")).toBe("request-changes");
      expect(await offered("approve", "")).toBe("review");
    });
  }

  test("follow members, flags, choices and -C, and offer nothing for a file", async ({ scratch, expect }) => {
    const project = scratch(files);
    const { run } = (await project.run("run", "--json")).json;
    const offered = async (...words) =>
      (await project.run("completion", "bash", "--", ...words, { cwd: ".." })).stdout
        .split("\n")
        .filter(Boolean);

    expect(await offered("hook", "install", "g")).toEqual(["gemini", "git"]);
    expect(await offered("approve", "--e")).toEqual(["--expect"]);
    expect(await offered("-C", "project", "status", "--run", "")).toEqual([run]);
    expect(await offered("why", "-C", "project", "")).toEqual(["review", "release", "publish"]);
    expect(await offered("approve", "")).toEqual([]);
    expect(await offered("verify", "")).toEqual([]);
  });
});
