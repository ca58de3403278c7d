import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { findPushedCommits } from "./pushes.ts";

const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pushes-")));
const labels = new Map();

const git = (...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

function commit(label) {
  fs.writeFileSync(join(dir, "a.txt"), label);
  git("add", "a.txt", "package.json");
  git("commit", "-m", label);
  labels.set(git("rev-parse", "HEAD"), label);
}

beforeAll(() => {
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");

  const scripts = { ship: "npm run send -- origin $REF", send: "git push", loop: "npm run loop" };
  fs.writeFileSync(join(dir, "package.json"), JSON.stringify({ scripts }));
  fs.mkdirSync(join(dir, "dist"));
  fs.writeFileSync(join(dir, "push.sh"), 'git pull --rebase\ngit push origin "$1"\n');
  fs.writeFileSync(join(dir, "branch.sh"), 'git push origin "$(git branch --show-current)"\n');
  fs.writeFileSync(join(dir, "force.sh"), 'git push -f origin "$1"\n');
  git("init", "-b", "main");
  git("init", "other");
  commit("old");
  git("tag", "v0");
  git("update-ref", "refs/remotes/origin/main", "HEAD");
  commit("dev");
  git("branch", "dev");
  git("tag", "-am", "x", "beta");
  commit("head");
  fs.writeFileSync(join(dir, "a.txt"), "not committed");
});

afterAll(() => {
  vi.unstubAllEnvs();
  fs.rmSync(dir, { recursive: true });
});

function find(command) {
  const step = { action: { kind: "run", command }, env: { REF: "${{ inputs.ref }}" } };

  return findPushedCommits(step, { inputs: { ref: "dev" }, step: () => undefined, feedback: "" }, dir);
}

test.each([
  ["git push", ["head"]],
  [["git", "push", "origin", "${{ inputs.ref }}"], ["dev"]],
  ['git push origin "refs/heads/$REF:refs/heads/$LIVE" main', ["dev", "head"]],
  ["B=dev; git push origin $B", ["dev"]],
  ["npm run ship", ["dev"]],
  ["REF=v0 yarn ship", ["old"]],
  ["git config user.name ci && git fetch && git push origin main", ["head"]],
  ["git tag -a v1 -m release && git push origin v1", ["head"]],
  ["git tag v1 dev && git push origin tag v1", ["dev"]],
  ["git tag v1 && git push origin --tags", ["head", "dev"]],
  ["git push --follow-tags", ["head"]],
  ["git checkout -b release && git push origin release", ["head"]],
  ["git commit -am x && git push origin dev", ["dev"]],
  ["cd dist && git push && git checkout dev", ["head"]],
  ["git add -A && git commit -m x && git push", []],
  ["git add . && git commit -m x && git push", []],
  ["git add a.txt && git commit -m x && git push origin main", []],
  ["git commit -am x && git tag v1 && git push origin main v1", []],
  ["git -C other push", []],
  ["cd dist && git init && git add -A && git commit -m x && git push url main", []],
  ['cd "$(mktemp -d)" && git clone url . && git push', []],
  ["sh push.sh dev", ["dev"]],
  ["./branch.sh", ["head"]],
  ['sh push.sh "$(cat ref)"', ["head"]],
  ["echo git push; npm run loop", []],
])("%j sends %j", async (command, expected) => {
  const { commits, unknown } = await find(command);

  expect(unknown ?? commits.map(({ id }) => labels.get(id))).toEqual(expected);
});

test.each([
  ["git pull --rebase && git push", "`git pull` may change what the step pushes"],
  ["git add package.json && git commit -m x && git push", "leave out the changes to a.txt"],
  ["npm version patch && git push --follow-tags", "leave out the changes to a.txt"],
  ["git commit -am x && git push origin HEAD~1:main", "HEAD~1 is not known until the step runs"],
  ["git fetch && git push origin origin/main:live", "origin/main is not known until the step runs"],
  ["test -f x && REF=main; git push origin $REF", "With $REF"],
  ["git worktree add w dev && cd w && git push", "`git worktree` may change"],
  ["git push origin :dev", "must name a remote"],
  ['sh force.sh "$(cat ref)"', "does not show which commits"],
  ["git push --all", "With --all"],
  ["git push origin nothing", "nothing names no commit"],
])("%j cannot be judged beforehand", async (command, reason) => {
  expect((await find(command)).unknown).toContain(reason);
});
