import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runGit } from "./run.ts";

test("a repository that another user owns is refused with git's remedy", async () => {
  const dir = mkdtempSync(join(tmpdir(), "proviso-git-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  onTestFinished(() => void vi.unstubAllEnvs());

  await runGit(dir, ["init"]);
  vi.stubEnv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").stubEnv("GIT_CONFIG_COUNT", "0");
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null").stubEnv("GIT_CONFIG_NOSYSTEM", "1");

  expect((await runGit(dir, ["ls-files"])).reason).toMatch(
    /run git config --global --add safe\.directory \S+$/,
  );
});
