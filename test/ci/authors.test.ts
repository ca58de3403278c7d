import { sh } from "../hooks/repository.ts";
import { type Scratch, test } from "../support/project.ts";
import { commitOn, createWorkflow, setUpTeam } from "./team.ts";

const workflow = createWorkflow({ exclude_authors: true });
const asAnn = { env: { GIT_AUTHOR_EMAIL: "Ann@Example.com" } };

async function decide(project: Scratch, verb: string, name: string): Promise<string> {
  const { json } = await project.run(verb, "review", "--key", `../${name}`, "-m", "why", "--json");

  return json.error?.code ?? json.state;
}

const isAuthorized = async (project: Scratch): Promise<boolean> =>
  (await project.run("authorize", "push")).code === 0;

test.concurrent("an author may object but not approve, also once that commit is pushed", async ({
  scratch,
  expect,
}) => {
  const project = await setUpTeam(scratch(), workflow);
  await sh(project, `${commitOn("work")} && proviso run || true`, asAnn);

  expect(await decide(project, "approve", "ann")).toBe("GATE_SIGNER_IS_AUTHOR");
  expect((await project.run("review")).stdout).toContain("proviso approve review --key FILE --expect");
  expect(await decide(project, "waive", "ann")).toBe("GATE_SIGNER_IS_AUTHOR");
  expect(await decide(project, "approve", "bob")).toBe("satisfied");
  await sh(project, "git push -qu origin HEAD && proviso ci --base origin/main");

  await sh(project, "echo more >> a.txt && git commit -qam more && proviso resume || true");
  expect(await decide(project, "approve", "ann")).toBe("GATE_SIGNER_IS_AUTHOR");
  expect(await decide(project, "reject", "ann")).toBe("rejected");

  await sh(project, "git commit -q --amend -m more -m 'Co-authored-by: Bob <bob@example.com>'");
  expect(await decide(project, "approve", "bob")).toBe("GATE_SIGNER_IS_AUTHOR");
});

test.concurrent("an approval outlives another signer's commit and the merge, but not its own signer's commit", async ({
  scratch,
  expect,
}) => {
  const project = await setUpTeam(scratch(), workflow);
  await sh(
    project,
    "git checkout -qb work && echo two > a.txt; proviso run; proviso approve review --key ../ann",
  );

  await sh(project, "git commit -qam two", asAnn);
  expect(await isAuthorized(project)).toBe(false);
  expect((await project.exec(["git", "push", "origin", "HEAD"])).code).toBe(1);

  await sh(project, "git commit -q --amend --no-edit --author 'Bob <bob@example.com>'");
  expect(await isAuthorized(project)).toBe(true);
  await sh(project, "git push -q origin HEAD");

  // The same files under the approver's name have a proof, which CI refuses by the commits themselves.
  await sh(project, "git commit -q --amend --no-edit --reset-author", asAnn);
  expect((await project.run("ci", "--base", "main", "--json")).json.proof.code).toBe(
    "PROOF_SIGNER_IS_AUTHOR",
  );

  expect(await decide(project, "approve", "bob")).toBe("satisfied");
  await sh(project, "git push -q origin HEAD:main");
  expect(await isAuthorized(project)).toBe(true);
});

test.concurrent("outside a repository, nobody can be shown not to be an author", async ({
  scratch,
  expect,
}) => {
  const gate = { binds: ["a.txt"], approvers: { signers: "signers", exclude_authors: true } };
  const project = await setUpTeam(scratch(), { name: "w", steps: [{ id: "review", gate }] });
  await sh(project, "rm -rf .git; proviso run || true");

  expect(await decide(project, "approve", "ann")).toBe("GATE_SUBJECTS_MISSING");
});
