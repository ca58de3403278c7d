import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { storeProof } from "../../src/git/proof-refs.ts";
import { bash, sh } from "../hooks/repository.ts";
import { keyOf } from "../signatures/keys.ts";
import { type Scratch, test, until } from "../support/project.ts";
import { approveAsAnn, commitOn, createWorkflow, setUpTeam } from "./team.ts";

const listRemoteProofs = async (project: Scratch): Promise<string[]> =>
  (await sh(project, "git -C ../remote.git for-each-ref --format='%(refname)' refs/proviso"))
    .split("\n")
    .filter(Boolean);

async function check(project: Scratch, rev: string, ...flags: string[]): Promise<string> {
  const { json } = await project.run("check-proof", "--rev", rev, "--signers", "signers", "--json", ...flags);

  return json.valid ? "valid" : (json.code ?? json.error.code);
}

test.concurrent("two clones that push at once both leave their approvals, which a third finds", async ({
  scratch,
  expect,
}) => {
  const project = await setUpTeam(scratch());
  await sh(project, "git clone -q ../remote.git ../second && cd ../second && proviso hook install git");

  const clones = [{ cwd: "." }, { cwd: "../second" }];
  await Promise.all(
    clones.map((at, index) => sh(project, `${commitOn(`b${index}`)} && ${approveAsAnn}`, at)),
  );
  await sh(project, "git push -q --dry-run origin HEAD && git push -qn origin HEAD");
  expect(await listRemoteProofs(project)).toEqual([]);

  await Promise.all(clones.map((at) => sh(project, "git push -q origin HEAD", at)));
  expect(await listRemoteProofs(project)).toHaveLength(2);

  const inThird = ["-C", "../third"];
  await sh(project, "git clone -q ../remote.git ../third");
  expect(await check(project, "origin/b1", ...inThird)).toBe("PROOF_NOT_FOUND");

  await sh(project, "git -C ../third fetch -q origin 'refs/proviso/proofs/*:refs/proviso/proofs/*'");
  for (const rev of ["origin/b0", "origin/b1"]) expect(await check(project, rev, ...inThird)).toBe("valid");
  expect(existsSync(join(project.root, "third/.proviso"))).toBe(false);

  // A squash keeps the files, and so the proof. A merge of both makes files that nobody approved.
  await sh(project, "git merge -q --squash origin/b0 && git commit -qm squashed", { cwd: "../third" });
  expect(await check(project, "HEAD", ...inThird)).toBe("valid");
  await sh(project, "git merge -q --no-edit origin/b1", { cwd: "../third" });
  expect(await check(project, "HEAD", ...inThird)).toBe("PROOF_NOT_FOUND");
});

test.concurrent("an approval that was moved, edited or signed by a stranger does not hold", async ({
  scratch,
  expect,
}) => {
  const project = await setUpTeam(scratch());
  await sh(project, `${commitOn("work")} && ${approveAsAnn} && git push -q origin HEAD`);
  const [ref] = await listRemoteProofs(project);
  const text = await sh(project, `git show ${ref}:approval.json`);
  const statement = JSON.parse(text);

  project.write({ "../strangers": keyOf(project, "eve").line });
  expect(await check(project, "HEAD", "--signers", "../strangers")).toBe("PROOF_NOT_SIGNED");

  async function checkAlone(rev: string, forged: string): Promise<string> {
    await sh(project, "git for-each-ref --format='delete %(refname)' refs/proviso | git update-ref --stdin");
    await storeProof(project.dir, rev, { kind: "approval", text: forged }, "2030-01-01T00:00:00Z");

    return check(project, rev);
  }
  const withEvents = (events: object[]): string =>
    JSON.stringify({ ...statement, predicate: { ...statement.predicate, events } });
  const { events } = statement.predicate;

  expect(await checkAlone("HEAD", text)).toBe("valid");
  expect(await checkAlone("main", text)).toBe("PROOF_FILES_DIFFER");
  expect(await checkAlone("HEAD", text.replace("human:tester", "human:other"))).toBe("PROOF_JOURNAL_BROKEN");
  expect(await checkAlone("HEAD", withEvents(events.slice(0, -1)))).toBe("PROOF_NOT_SIGNED");
  expect(await checkAlone("HEAD", withEvents([{ ...events.at(-1), seq: undefined }]))).toBe(
    "PROOF_NOT_SIGNED",
  );
  expect(await checkAlone("HEAD", "not JSON")).toBe("PROOF_UNREADABLE");

  // A bad record does not hide a good one, and the same text is no proof file.
  await storeProof(project.dir, "HEAD", { kind: "approval", text }, "2020-01-01T00:00:00Z");
  expect(await check(project, "HEAD")).toBe("valid");
  project.write({ "../bare.json": text });
  expect(await check(project, "HEAD", "../bare.json")).toBe("PROOF_UNREADABLE");
  expect(await check(project, "nowhere")).toBe("REVISION_NOT_FOUND");
});

test.concurrent("without push_proofs nothing is sent, and prove keeps a proof that can be pushed by hand", async ({
  scratch,
  expect,
}) => {
  const project = await setUpTeam(scratch(), createWorkflow({ push_proofs: undefined }));
  await sh(project, `${commitOn("work")} && ${approveAsAnn} && git push -q origin HEAD`);
  expect(await listRemoteProofs(project)).toEqual([]);

  const socket = join(project.root, "agent.sock");
  project.spawn(["ssh-agent", "-D", "-a", socket]);
  await until(() => existsSync(socket));
  project.env.SSH_AUTH_SOCK = socket;
  await sh(project, "ssh-add ../bob");
  rmSync(join(project.root, "bob"));

  const push = (await sh(project, "proviso prove push --key ../bob.pub")).match(/Next: (.*)/)[1];
  expect((await bash(project, push)).code).toBe(0);
  await sh(project, push);
  expect(await listRemoteProofs(project)).toHaveLength(1);

  // The commit is judged, whatever is on disk. That goes for a proof file too.
  await sh(project, "proviso prove push --key ../bob.pub -o ../proof.json && echo edit >> a.txt");
  expect(await check(project, "HEAD")).toBe("valid");
  expect(await check(project, "HEAD", "../proof.json")).toBe("valid");
  expect(await check(project, "main", "../proof.json")).toBe("PROOF_FILES_DIFFER");

  const statement = JSON.parse(
    Buffer.from(JSON.parse(project.read("../proof.json")).payload, "base64").toString(),
  );
  const events = statement.predicate.events.slice(
    0,
    statement.predicate.events.findIndex(({ signature }) => signature) + 1,
  );
  Object.assign(statement.predicate, { events, head: { count: events.length, hash: events.at(-1).hash } });
  await storeProof(
    project.dir,
    "main",
    { kind: "approval", text: JSON.stringify(statement) },
    "2030-01-01T00:00:00Z",
  );
  expect((await project.run("check-proof", "--rev", "main", "--signers", "signers")).stdout).toContain(
    "no push_proofs",
  );

  await sh(project, "git commit -qam edit");
  const disguised = await project.exec([
    "sh",
    "-c",
    "git push origin HEAD:refs/proviso/proofs/x/$(git rev-parse HEAD)",
  ]);
  expect(disguised.stderr).toContain("proviso stopped this push");
});

test.concurrent("a check that passed after the last signature needs prove, and the advice arrives", async ({
  scratch,
  expect,
}) => {
  const project = await setUpTeam(scratch());
  await sh(
    project,
    `proviso run; ${commitOn("work")} && proviso approve review --key ../ann && proviso resume`,
  );

  const { code, stderr } = await project.exec(["git", "push", "-q", "origin", "HEAD"]);
  expect(code).toBe(1);
  await sh(project, `${stderr.match(/Next: (.*)/)[1].replace("FILE", "../ann")} && git push -q origin HEAD`);
  expect(await listRemoteProofs(project)).toHaveLength(1);
});

test.concurrent("a remote that refuses the approval does not get the branch", async ({ scratch, expect }) => {
  const project = await setUpTeam(scratch());
  project.write({ "../remote.git/hooks/update": "#!/bin/sh\ncase $1 in refs/proviso/*) exit 1;; esac\n" });
  await sh(project, `${commitOn("work")} && ${approveAsAnn}`);

  expect((await project.exec(["git", "push", "origin", "HEAD"])).stderr).toContain("could not be sent");
  expect(await sh(project, "git ls-remote origin work")).toBe("");
});
