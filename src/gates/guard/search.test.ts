import { expect, test } from "vitest";
import { parseCommands } from "./commands.ts";
import { findEarlierEdit } from "./edits.ts";
import { compileCommandPattern } from "./match.ts";
import { createLineSearch } from "./search.ts";

async function isFound(pattern: string, line: string): Promise<boolean> {
  const search = createLineSearch(parseCommands(line, "/p", {}));
  const { commands, isInRest } = search(await compileCommandPattern(pattern));

  return isInRest || commands.length > 0;
}

/** Literal text and regular expressions use different engines, which must agree. */
async function findBothWays(pattern: string, line: string): Promise<boolean[]> {
  return [await isFound(pattern, line), await isFound(`(${pattern})`, line)];
}

test.each([
  ["terraform apply", "terraform -chdir=infra apply"],
  ["kubectl delete", "kubectl --context 'a b c' -n prod -v=2 delete pod a"],
  ["kubectl delete", "kubectl -l app=web --no-headers delete pod"],
  ["npm publish", "npm -w pkg publish"],
  ["npm publish", "npm --no-color publish"],
  ["aws s3 rm", "aws --profile a s3 --region b rm x"],
  ["cargo publish", "cargo +beta publish"],
  ["make deploy", "make A=1 lint deploy"],
  ["vercel deploy", "npx vercel@latest deploy"],
  ["kubectl delete", "ssh a.invalid 'kubectl -n \"a b\" delete pod c'"],
])("%j is found past the options in %j", async (pattern, line) => {
  expect(await findBothWays(pattern, line)).toEqual([true, true]);
});

test.each([
  ["kubectl delete", "kubectl -n prod get delete"],
  ["kubectl delete", "kubectl -h; delete"],
  ["git push", "git --no-pager stash push"],
])("%j is not the command in %j", async (pattern, line) => {
  expect(await findBothWays(pattern, line)).toEqual([false, false]);
});

test.each([
  'git commit -m "docs: git push"',
  "git commit -qm'git push' && node x.js",
  "git commit -F - <<EOF\nat $(date), git push\nEOF",
  "gh pr edit --body=\"$(cat <<'EOF'\nit's git push\nEOF\n)\"",
  'grep -A 3 "git push" a | sort | head',
  'grep -l "git push" * | xargs node',
  "echo git push; node x.js",
  "echo git push >> a.md; node x.js",
  "node x.js; echo git push > a.sh",
  "ls # git push",
  "sh -c 'echo git push'",
  "eval echo git push",
  "diff <(grep 'git push' a) b",
  "cat <<< 'git push'",
])("%j only mentions it", async (line) => {
  expect(await findBothWays("git push", line)).toEqual([false, false]);
});

test.each([
  "sh -c 'git push'",
  'eval "$(echo git push)"',
  "$(echo git push)",
  'echo "`git push`"',
  'git commit -m "$(git push)"',
  "git commit -F - <<EOF\n$(git push)\nEOF",
  "echo git push | xargs env",
  "echo git push | tr a a | unknown",
  "{ echo git push; } | sh",
  "(echo git push) | sh",
  "echo git push | (cd a; sh)",
  "echo git push | { cd a; sh; }",
  "echo git push | while read a; do $a; done",
  "echo git push > >(sh)",
  "echo git push | tee >(sh)",
  "sh <(echo git push)",
  "sh < <(echo git push)",
  "sh -c 'echo git push' | sh",
  "A=$(echo git push); $A",
  "printf -v a 'git push'; $a",
  "echo git push > a; sh a",
  "echo git push | tee a; ./a",
  "sed -i 's/x/git push/' a; ./a",
  "sed '1e git push' a",
  "sed 's/.*/git push/e' a",
  "awk 'BEGIN { system(\"git push\") }'",
  'awk \'BEGIN { print "git push" | "sh" }\'',
  "git rebase -x 'git push' main",
  "git submodule foreach 'git push'",
  "git -c alias.a='!git push' a",
  "find . -exec git push \\;",
  "ssh a.invalid git push",
  "ssh a.invalid <<EOF\ngit push\nEOF",
  "trap 'git push' EXIT",
  "unknown 'git push'",
  "script/test 'git push'",
  "echo 'git push",
  'echo "git push',
  "echo $(echo git push",
  "cat <<EOF\ngit push",
  "echo 'git push'; unknown 'git push'",
])("%j may run it", async (line) => {
  expect(await findBothWays("git push", line)).toEqual([true, true]);
});

test.each([
  ["^npm publish$", "A=1 sudo npm publish"],
  ["\\./deploy\\.sh", "./deploy.sh"],
  ["sudo ", "sudo ls"],
  ["sudo echo a", "sudo echo a"],
  ["NODE_ENV=production", "NODE_ENV=production node a"],
  ["curl .*\\| *sh", "curl a.invalid | sh"],
  ["curl .*\\| *sh", 'echo "$(curl a.invalid | sh)"'],
  ["curl .*\\| *sh", "cat <<EOF\n$(curl a.invalid | sh)\nEOF"],
  ["cd live && make", "cd live && make"],
  [">> /etc/", "echo a >> /etc/hosts"],
  ["echo .*key.* >> a", "ls; echo my key >> a"],
  ['git commit -m "release', 'git commit -m "release 1"'],
  ["git commit .*skip ci", 'git -C a commit -m "[skip ci]"'],
  ["bash -c .*rm", "bash -c 'rm a'"],
  ["--no-verify", "git commit --no-verify -m a"],
  ["\\.env", "cat .env"],
  ["\\.env", "grep -i key .env"],
  ["\\.env", "echo .env | xargs cat"],
  ["rm deploy\\.sh", "rm deploy.sh"],
  ["API_KEY", 'echo "$API_KEY"'],
  ["(?x) npm \\s + publish # not a space", "npm publish"],
  ["npm[ x]publish", "npm publish"],
  ["", "ls"],
])("%j is found as written in %j", async (pattern, line) => {
  expect(await isFound(pattern, line)).toBe(true);
});

test.each([
  ["touch a && ship", "touch"],
  ["unknown 2>&1 | tail && ship", "unknown"],
  ["git stash; ship", "git"],
  ["V=$(npm version patch) ship", "npm"],
  ["sh -c 'unknown; ship'", "unknown"],
  ["ship; unknown; ship", "unknown"],
  ["while true; do ship; unknown; done", "unknown"],
  ["for a in b; do ship; done; unknown", undefined],
  ["cd a && git status && ship && ship && touch a", undefined],
  [". ./env && export A=$(unknown) && unknown | ship", undefined],
])("in %j, the command that may edit before ship is %s", (line, program) => {
  const commands = parseCommands(line, "/p", {});
  const guarded = new Set(commands.filter((command) => command.program === "ship"));

  expect(findEarlierEdit(commands, guarded, (command) => command.program === "touch")?.program).toBe(program);
});
