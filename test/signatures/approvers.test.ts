import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { auditRun } from "../../src/journal/audit/run.ts";
import { linkEvent } from "../../src/journal/chain.ts";
import { buildSignedMessage } from "../../src/journal/signed-decisions.ts";
import { until } from "../support/project.ts";
import { readReference } from "../support/reference.ts";
import { review, ship, stateOf, step, test } from "../support/session.ts";
import { keyOf } from "./keys.ts";

async function signedRun(session, quorum, after = [ship]) {
  const { files, project, trail } = await session([
    review({ approvers: { signers: "signers", quorum } }),
    ...after,
  ]);
  const keys = Object.fromEntries(["x", "y", "z", "unlisted"].map((name) => [name, keyOf(files, name)]));
  files.write({ signers: [keys.x.line, keys.y.line, keys.z.line].join("\n") });
  await project.run("proviso.yaml");

  const decide = (who, decision = "approved") =>
    project.decide("review", decision, { key: keys[who].file, comment: "why" });

  return { files, project, trail, keys, decide };
}

test("a quorum needs distinct listed signers on the same bytes", async ({ session }) => {
  const { files, project, trail, keys, decide } = await signedRun(session, 2);
  files.write({ signers: `${keys.unlisted.line}\n${keys.x.line}` });

  await expect(project.decide("review", "approved")).rejects.toThrow("proviso approve review --key FILE");
  await expect(decide("unlisted")).rejects.toMatchObject({ code: "GATE_SIGNER_NOT_LISTED" });
  await expect(project.decide("review", "rejected", { key: files.path("none") })).rejects.toMatchObject({
    code: "SIGNING_FAILED",
  });

  expect(await decide("x")).toMatchObject({
    state: "pending",
    next: ["proviso approve review --key FILE  # needs 1 more signature"],
  });
  expect(await decide("x")).toMatchObject({ state: "pending", recorded: false });
  expect((await files.run("why", "review")).stdout).toContain(
    "needs 1 more signature (signed by x@example.com)",
  );

  files.write({ a: "2" });
  expect((await decide("y")).state).toBe("pending");
  expect((await project.resume()).gates[0].approvers).toEqual({ quorum: 2, signed_by: ["y@example.com"] });
  expect(trail()).toBe("");

  expect((await decide("x")).state).toBe("satisfied");
  expect(await project.resume()).toMatchObject({ status: "succeeded", workflow_changed: true });
});

test("a signer can sign again for bytes that another's later decision displaced", async ({ session }) => {
  const { files, decide } = await signedRun(session, 1);

  files.write({ a: "1" });
  await decide("x");
  files.write({ a: "2" });
  await decide("y");
  files.write({ a: "1" });
  expect(await decide("x")).toMatchObject({ recorded: true, state: "satisfied" });

  await decide("y", "waived");
  expect(await decide("x")).toMatchObject({ recorded: true, state: "satisfied" });
  expect(await decide("x")).toMatchObject({ recorded: false });
});

test("an objection voids earlier approvals, and yields only to its signer or to other bytes", async ({
  session,
}) => {
  const { files, decide } = await signedRun(session, 2);
  const after = async (who, decision) => (await decide(who, decision)).state;

  await decide("x");
  await decide("z", "rejected");
  expect(await after("z")).toBe("pending");

  await decide("z", "changes_requested");
  await decide("x");
  expect(await after("y")).toBe("changes_requested");

  files.write({ a: "2" });
  expect(await after("x")).toBe("changes_requested");
  expect(await after("y")).toBe("satisfied");

  expect(await after("x", "waived")).toBe("pending");
  expect(await after("y", "waived")).toBe("waived");
});

test("a later visit to an effect needs a whole new quorum", async ({ session }) => {
  const again = step("again", "test $(grep -c ship trail) = 2", { on: { failed: "ship" } });
  const { project, trail, decide } = await signedRun(session, 2, [ship, again]);
  await decide("x");
  await decide("y");
  expect((await project.resume()).reason).toContain("needs 2 signatures");

  await decide("z");
  expect((await project.resume()).next).toContain(
    "proviso approve review --key FILE  # needs 1 more signature",
  );
  expect(trail()).toBe("ship again");

  expect((await decide("x")).recorded).toBe(true);
  await project.resume();
  expect(trail()).toBe("ship again ship again");
});

test("a decision is signed again if the journal moves meanwhile", async ({ session }) => {
  const { files, project, keys } = await signedRun(session, 2);
  const rival = `PATH="${files.env.PATH}" proviso approve review --key ${keys.y.file}`;
  files.write({
    "bin/ssh-keygen": `#!/bin/sh\ntest -e signings || ${rival}\necho 1 >> signings\nPATH="${files.env.PATH}" exec ssh-keygen "$@"\n`,
  });
  await files.run("approve", "review", "--key", keys.x.file, {
    env: { PATH: `${files.path("bin")}:${files.env.PATH}` },
  });

  expect(files.lines("signings")).toHaveLength(2);
  expect(stateOf(await project.status(), "review")).toBe("satisfied");
});

test("a key with a passphrase signs, and so does one that only an agent holds", async ({ session }) => {
  const { files, project, keys } = await signedRun(session, 2);
  files.write({ askpass: "#!/bin/sh\necho open-sesame\n" });
  const socket = join(files.root, "agent");
  const env = { SSH_AUTH_SOCK: socket, SSH_ASKPASS: files.path("askpass"), SSH_ASKPASS_REQUIRE: "force" };

  files.spawn(["ssh-agent", "-D", "-a", socket]);
  await until(() => existsSync(socket));
  await files.exec(["ssh-add", keys.x.file], { env });
  await files.exec(["rm", keys.x.file]);
  expect(
    (await files.exec(["ssh-keygen", "-p", "-P", "", "-N", "open-sesame", "-f", keys.y.file])).code,
  ).toBe(0);

  for (const key of [`${keys.x.file}.pub`, keys.y.file])
    await files.run("approve", "review", "--key", key, { env });
  expect(stateOf(await project.status(), "review")).toBe("satisfied");
});

test("a forged or replayed decision counts for nothing, and audit reports it", async ({ session }) => {
  const { files, keys, decide } = await signedRun(session, 1);
  await decide("x");
  const events = (await files.events()).slice(0, -1).map(({ hash, ...event }) => event);
  const real = events.pop();

  const judge = (...added) => {
    const rows = [];
    let head: { count: number; hash: string } | undefined;
    for (const { journal, seq, prev, ...fact } of [...events, ...added]) {
      const { row } = linkEvent(real.journal, head, fact, fact);
      rows.push(row);
      head = { count: row.seq, hash: row.hash };
    }
    const { state, findings } = auditRun(real.journal, { head, rows });

    return [state.decisions.has("review"), ...findings.map(({ cause }) => cause)];
  };
  const signed = (key, change = {}, plan = events[0].plan) => ({
    ...real,
    signature: key.sign(buildSignedMessage(plan, { ...real, ...change })),
  });

  expect(judge(real)).toEqual([true]);
  expect(judge(signed(keys.y))).toEqual([true]);
  expect(judge({ ...real, type: "run_resumed" }, real)).toEqual([false, "signature"]);

  for (const forged of [
    { ...real, signature: undefined },
    { ...real, signature: "" },
    { ...real, check: true },
    { ...real, base: 1 },
    { ...real, digest: events[0].plan },
    { ...real, decision: "waived" },
    { ...real, comment: "other" },
    { ...real, at: "2001-01-01T00:00:00.000Z" },
    signed(keys.unlisted),
    signed(keys.x, { journal: "another" }),
    signed(keys.x, {}, "sha256:another"),
  ]) {
    expect(judge(forged)).toEqual([false, "signature"]);
  }
});

test("a signers file is read as people save it, and refused with its line", async ({ session }) => {
  const { files, keys } = await signedRun(session, 2);
  const check = (signers) => files.write({ signers }).run("check");

  files.write({ signers: `\uFEFF${files.read("signers").replaceAll("\n", "\r\n")}` });
  expect((await files.run("status", "--json")).json.workflow_changed).toBe(false);

  expect((await check(`# a\n${keys.x.line.replace(" ", " cert-authority ")}`)).stderr).toMatch(
    /signers:2.*cert-authority/s,
  );
  expect((await check(`${keys.x.line}\n${keys.x.line}`)).stderr).toMatch(/proviso.yaml:\d+.*quorum of 2/s);
});

test("the manual's example ships, and plain ssh-keygen accepts its signature", async ({ scratch }) => {
  const page = readReference("formats", "## Signed decisions");
  const block = (language, text = page) => text.split(`\`\`\`${language}\n`)[1].split("```")[0];
  const workflow = block("yaml", readReference("gates-and-effects", "## Signed approvals"));
  const project = scratch({ "proviso.yaml": workflow, "message.mjs": block("js"), "notes.md": "hi" });
  const keys = ["ops", "lead"].map((name) => keyOf(project, name));
  project.write({ allowed_signers: keys.map(({ line }) => `${line}\n`).join("") });

  await project.run("run");
  for (const { file } of keys) await project.run("approve", "review", "--key", file, "-m", "très bien");
  await project.run("resume");

  expect(project.read("published.md")).toBe("hi");
  expect((await project.exec(["sh", "-ec", block("sh")])).stdout).toContain('Good "proviso" signature');
});
