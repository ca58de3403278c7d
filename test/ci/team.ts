import { repository, sh } from "../hooks/repository.ts";
import { keyOf } from "../signatures/keys.ts";
import type { Scratch } from "../support/project.ts";

export function createWorkflow(approvers: object = {}): object {
  const signed = { signers: "signers", push_proofs: true, ...approvers };

  return {
    name: "app",
    guards: [{ tool: "Bash", match: "git push", operation: "push" }],
    steps: [
      { id: "tests", run: "! grep -Hn bug -- *.txt", gate: { binds: ["git:."] } },
      {
        id: "review",
        gate: { binds: ["git:."], depends_on: ["tests"], grants: ["push"], approvers: signed },
      },
    ],
  };
}

/** A repository whose main is on a bare remote, with git's hook. The keys ../ann and ../bob may approve. */
export async function setUpTeam(project: Scratch, workflow = createWorkflow()): Promise<Scratch> {
  const signers = ["ann", "bob"].map((name) => `${keyOf(project, name).line}\n`).join("");
  await repository(project.write({ "proviso.yaml": workflow, signers, "a.txt": "one\n" }));
  await sh(project, "git -C ../remote.git symbolic-ref HEAD refs/heads/main && git push -q origin main");
  await sh(project, "proviso hook install git");

  return project;
}

/** A script that commits a new file on a new branch. */
export function commitOn(branch: string, text = branch): string {
  return `git checkout -qb ${branch} && echo ${text} > ${branch}.txt && git add . && git commit -qm ${branch}`;
}

export const approveAsAnn = "{ proviso run; proviso approve review --key ../ann && proviso resume; }";
