// A push that rewrites or deletes a remote's history, through git's hook, the agents' guard and a step.
import { describe } from "vitest";
import { type Files, type Result, type Scratch, test } from "../support/project.ts";
import { down, enter, hasTerminal, onTerminal } from "../support/terminal.ts";
import { approve, bash, files, repository, sh } from "./repository.ts";

const agent = { env: { PROVISO_ACTOR: "agent:test" } };

/** The remote has main, old and the tag v1. Here, main's commit is amended and approved. */
async function start(scratch: (files: Files) => Scratch): Promise<Scratch> {
  const project = await repository(scratch(files));
  await sh(
    project,
    `git tag -am v v1 && git push -qu origin main && git push -q origin main:old v1 && git commit -q --amend -m amended && proviso hook install git && ${approve}`,
  );

  return project;
}

const run = (project: Scratch, line: string): Promise<Result> => project.exec(["sh", "-c", line]);
const listAdvice = ({ stderr }: Result): string[] => stderr.match(/proviso approve-rewrite \w+/g) ?? [];

describe.concurrent("a rewrite or deletion", () => {
  test.for([
    "git push --force",
    "git push --force-with-lease origin main",
    "git push origin +HEAD:old",
    "git push origin :old",
    "git push --delete origin v1",
    "git push -uf origin --tags",
  ])("by `%s` needs one approval, which both hooks honour", async (line, { scratch, expect }) => {
    const project = await start(scratch);
    const before = await sh(project, "git tag -fam moved v1 >/dev/null && git ls-remote origin");

    const advice = listAdvice(await bash(project, line));
    expect(advice).toHaveLength(1);
    expect(listAdvice(await run(project, line))).toEqual(advice);
    expect(await sh(project, "git ls-remote origin")).toBe(before);

    await sh(project, advice.join());
    expect((await bash(project, line)).code).toBe(0);
    expect(await sh(project, `${line} && git ls-remote origin`)).not.toBe(before);
  });

  test.for(["--mirror origin", "--prune origin 'refs/heads/*:refs/heads/*' -f"])(
    "by `git push %s` needs one for each ref",
    async (words, { scratch, expect }) => {
      const project = await start(scratch);
      await sh(
        project,
        "git update-ref -d refs/remotes/origin/old && git update-ref -d refs/remotes/origin/main",
      );
      expect((await bash(project, `git push ${words}`)).stderr).toContain("Name each branch");

      const advice = listAdvice(await run(project, `git push ${words}`));
      expect(advice).toHaveLength(2);
      expect(listAdvice(await run(project, `${advice[0]} && git push ${words}`))).toEqual([advice[1]]);
      expect(
        await sh(project, `${advice[1]} && git push ${words} && git ls-remote origin old`),
      ).not.toContain("refs/heads/old\n");
    },
  );

  test("by a mirror is seen although git tells its hook nothing", async ({ scratch, expect }) => {
    const project = await start(scratch);
    await sh(
      project,
      "git reset -q origin/main && git remote add --mirror=push copy ../remote.git && git config alias.all 'push --mirror'",
    );

    for (const line of ["git push copy", "git all origin"])
      expect((await run(project, line)).stderr, line).toContain("delete refs/heads/old");
  });

  test("is a person's to approve, for exactly that remote, ref and pair of commits", async ({
    scratch,
    expect,
  }) => {
    const project = await start(scratch);
    const [advice = ""] = listAdvice(await run(project, "git push -f"));
    const id = advice.slice(-16);

    expect((await bash(project, advice)).stderr).toContain("only a person");
    expect((await project.run("approve-rewrite", id, "--json", agent)).json.error.code).toBe(
      "ACTOR_NOT_PERMITTED",
    );
    expect((await project.run("approve-rewrite", "nothing", "--json")).json.error.code).toBe(
      "REWRITE_NOT_FOUND",
    );
    expect((await project.run("approve-rewrite", id, "--json")).json).toMatchObject({
      state: "approved",
      ref: "refs/heads/main",
      dropped: { total: 1, commits: [{ subject: "one" }] },
    });

    await sh(project, "git clone -q --bare ../remote.git ../copy.git && git remote add copy ../copy.git");
    for (const line of [
      "git push -f copy main",
      "git push -f origin main:old",
      "git commit -q --allow-empty -m more; git push -f",
    ])
      expect(listAdvice(await run(project, line)), line).toEqual([expect.not.stringContaining(id)]);

    await sh(project, `git reset -q HEAD~ && ${advice} --reject -m keep && proviso audit`);
    expect((await run(project, "git push -f")).stderr).toMatch(/rejected \(keep\)/);
  });

  test("of commits that this clone lacks must fetch them first", async ({ scratch, expect }) => {
    const project = await start(scratch);
    await sh(
      project,
      "git reset -q origin/main && git commit -q --allow-empty -m mine && git clone -qb main ../remote.git ../other",
    );
    await sh(project, "git commit -q --allow-empty -m theirs && git push -q", { cwd: "../other" });

    for (const { stderr } of [await bash(project, "git push -f"), await run(project, "git push -f")])
      expect(stderr).toContain("Next: git fetch origin refs/heads/main\n");

    const [advice] = listAdvice(await run(project, "git fetch origin refs/heads/main; git push -f"));
    expect(await sh(project, `${advice} --json`)).toContain("theirs");
  });

  test("is not a forced push that only adds, and never replaces the review", async ({ scratch, expect }) => {
    const project = await start(scratch);
    await sh(project, "git reset -q origin/main && git commit -q --allow-empty -m more");
    expect((await bash(project, "git push -f --tags origin main main:new")).code).toBe(0);
    await sh(project, "git push -f --tags origin main main:new");

    const refused = await run(project, "echo two > a.txt && git commit -qa --amend -m two && git push -f");
    expect((await run(project, `${listAdvice(refused)} && git push -f`)).stderr).toContain("a.txt changed");
  });

  test("is seen by the guard where git's settings choose the ref", async ({ scratch, expect }) => {
    const project = await start(scratch);
    await sh(project, "git config push.default upstream && git switch -qc fix && git branch -qu origin/old");
    expect((await bash(project, "git push -f")).stderr).toContain("overwrite refs/heads/old");

    await sh(project, "git config remote.origin.push '+refs/heads/*:refs/heads/*'");
    expect((await bash(project, "git push origin main")).stderr).toContain("SOURCE:TARGET");
    expect((await bash(project, "git push -f ../remote.git main:main")).stderr).toContain(
      "must name a remote",
    );

    await sh(project, "git remote add gone ../gone.git");
    expect((await bash(project, "git push -f gone main:main")).stderr).toContain("is not known");
  });

  test.skipIf(!hasTerminal)(
    "waits in the inbox once, and is decided in `proviso review`",
    async ({ scratch, expect, onTestFinished }) => {
      const project = await start(scratch);
      await run(project, "git push -f; git commit -q --amend -m again; git push -f; git push -f");

      const to = (await sh(project, "git rev-parse HEAD")).trim();
      expect((await project.run("inbox", "--json")).json.items).toMatchObject([
        { for: "rewrite", rewrite: { to } },
      ]);
      expect((await project.run("review")).stdout).toMatch(
        /It drops 1 commit.*Next: proviso approve-rewrite/s,
      );

      const terminal = onTerminal(project, { onTestFinished }, ["review"]);
      await terminal.sees("May this push go out?");
      terminal.type(`${down}${enter}`);
      expect(await terminal.code).toBe(0);
      expect((await project.run("inbox", "--json")).json.items).toEqual([]);
      await sh(project, "git push -f");
    },
  );

  test("by a step stops the run until a person approves it", async ({ scratch, expect }) => {
    const steps = [
      { id: "review", gate: { binds: ["a.txt"], grants: ["ship"] } },
      { id: "ship", requires: "ship", run: "git push --force origin main" },
    ];
    const project = await repository(scratch({ ...files, "proviso.yaml": { name: "w", steps } }));
    await sh(
      project,
      "git push -q origin main && git commit -q --amend -m amended; proviso run; proviso approve review",
    );

    const { reason, next } = (await project.run("resume", "--json")).json;
    expect(reason).toContain("overwrite refs/heads/main on origin");
    expect(await sh(project, "git -C ../remote.git log --format=%s main")).toBe("one\n");

    await sh(project, `${next.join(" && ")} && proviso audit`);
    expect(await sh(project, "git -C ../remote.git log --format=%s main")).toBe("amended\n");
  });
});
