import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findBase, listCommits } from "./base.ts";

let root: string;
let dir: string;

const git = (...args: string[]): string =>
  execFileSync("git", ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", ...args], {
    cwd: dir,
    stdio: "pipe",
  })
    .toString()
    .trim();

function commit(subject: string): string {
  git("commit", "--allow-empty", "-qm", subject);
  return git("rev-parse", "HEAD");
}

function publish(branch: string): void {
  git("init", "-q", "--bare", "-b", branch, "../remote.git");
  git("remote", "add", "origin", join(root, "remote.git"));
  git("push", "-q", "origin", `HEAD:refs/heads/${branch}`);
}

beforeEach(() => {
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null").stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  root = mkdtempSync(join(tmpdir(), "proviso-base-"));
  dir = join(root, "work");
  mkdirSync(dir);
  git("init", "-q", "-b", "main");
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

test("there is no base outside a repository, without commits, or on main with no remote", async () => {
  expect(await findBase(root)).toBeUndefined();
  expect(await findBase(dir)).toBeUndefined();
  expect(await listCommits(dir, null)).toBeUndefined();

  commit("one");
  git("branch", "master");
  expect(await findBase(dir)).toBeUndefined();
});

test("the upstream comes first, then the remote's default branch, then the local main", async () => {
  const one = commit("one");
  git("switch", "-qc", "work");
  const two = commit("two");
  expect(await findBase(dir)).toEqual({ ref: "main", source: "local", commit: one });

  publish("trunk");
  git("remote", "set-head", "origin", "--auto");
  const three = commit("three");
  expect(await findBase(dir)).toEqual({ ref: "origin/trunk", source: "remote_default", commit: two });

  git("push", "-qu", "origin", "work");
  commit("four");
  expect(await findBase(dir)).toEqual({ ref: "origin/work", source: "upstream", commit: three });
  expect(await findBase(dir, "main")).toEqual({ ref: "main", source: "given", commit: one });

  git("switch", "-q", "--detach");
  expect(await findBase(dir)).toMatchObject({ ref: "origin/trunk", commit: two });
});

test("an upstream that is local, or gone, does not hide commits that are not out", async () => {
  const one = commit("one");
  publish("main");
  git("switch", "-qc", "work");
  commit("two");
  git("branch", "copy");
  git("branch", "-u", "copy");
  expect(await findBase(dir)).toMatchObject({ ref: "origin/main", commit: one });

  git("push", "-qu", "origin", "work");
  git("push", "-q", "origin", ":work");
  expect(await findBase(dir)).toMatchObject({ ref: "origin/main", commit: one });
});

test("once there is a remote, the local main is a base only if the remote has its commits", async () => {
  const one = commit("one");
  git("switch", "-qc", "work");
  commit("two");
  git("init", "-q", "--bare", "../remote.git");
  git("remote", "add", "origin", join(root, "remote.git"));
  expect(await findBase(dir)).toBeUndefined();

  git("push", "-q", "origin", "main:other");
  expect(await findBase(dir)).toEqual({ ref: "main", source: "local", commit: one });
});

test("a shallow clone that lacks the merge base has a branch and no commit", async () => {
  commit("one");
  git("switch", "-qc", "work");
  commit("two");
  git("switch", "-q", "main");
  commit("three");
  git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "work", `file://${dir}`, "../shallow");

  expect(await findBase(join(root, "shallow"), "origin/main")).toMatchObject({ commit: null });
});

test.each([
  "--output=x",
  "-",
  "",
  "a\0b",
  "main..main",
  "$(touch x)",
  "^main",
  "HEAD^{tree}",
  ":/one",
  "HEAD^{/one}",
])("%j is refused as a base", async (given) => {
  commit("one");
  await expect(findBase(dir, given)).rejects.toMatchObject({ code: "REVISION_NOT_FOUND" });
});

test("commits are listed newest first, whatever their subjects hold", async () => {
  const one = commit("one");
  commit("two");
  const id = commit(`commit ${one}\x1b[2K%H`);

  expect(await listCommits(dir, one, { limit: 1 })).toEqual({
    total: 2,
    commits: [
      {
        id,
        author: "Ada",
        email: "ada@example.com",
        at: expect.stringMatching(/^\d{4}-/),
        subject: `commit ${one}\x1b[2K%H`,
      },
    ],
  });
  expect((await listCommits(dir, null))?.commits).toHaveLength(3);
});
