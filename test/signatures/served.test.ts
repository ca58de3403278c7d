import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { computeJsonDigest } from "../../src/core/digest.ts";
import { buildSignedMessage } from "../../src/journal/signed-decisions.ts";
import { signPreparedDecision } from "../../src/project/commands/sign-served.ts";
import { Scratch, until } from "../support/project.ts";
import { runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";
import { keyOf } from "./keys.ts";

test("a server refuses an unsigned decision with a command that works", async () => {
  const gate = { binds: ["a"], approvers: { signers: "signers" } };
  const server = await Server.start({
    a: "1",
    "proviso.yaml": { name: "w", steps: [{ id: "review", gate }] },
  });
  onTestFinished(() => server.cleanUp());

  const key = keyOf(server.project, "x");
  server.project.write({ signers: key.line });
  const runs = runsOf(server, await server.makeToken({ actor: "human" }));
  const { run } = await runs.run();

  const { status, text } = await runs.decide(run);
  expect(status).toBe(403);

  await server.project.run(.../`proviso (.*?)`/.exec(text)[1].replace("FILE", key.file).split(" "));
  expect((await runs.get(`/${run}`)).json.gates[0]).toMatchObject({
    state: "satisfied",
    approvers: { quorum: 1, signed_by: ["x@example.com"] },
  });
});

/** A run that waits for two of three signers, whose keys are on another machine than the server. */
async function serveToTeam() {
  const laptop = new Scratch();
  const [ann, bob, cy, stranger] = ["ann", "bob", "cy", "stranger"].map((name) => keyOf(laptop, name));
  const gate = { binds: ["a"], grants: ["ship"], approvers: { signers: "signers", quorum: 2 } };
  const steps = [
    { id: "review", gate },
    { id: "ship", requires: "ship", run: "touch shipped" },
  ];
  const signers = [ann, bob, cy].map(({ line }) => line).join("\n");
  const server = await Server.start({ a: "1", signers, "proviso.yaml": { name: "w", steps } });
  onTestFinished(() => server.cleanUp());
  onTestFinished(() => laptop.cleanUp());

  const runs = runsOf(server, await server.makeToken({ actor: "human" }));
  const { run, gates } = await runs.run();
  laptop.env.PROVISO_TOKEN = runs.token;

  return { laptop, server, runs, run, digest: gates[0].digest, keys: { ann, bob, stranger } };
}

test("approvers sign on their own machines, with a key file or through ssh-agent", async () => {
  const { laptop, server, keys } = await serveToTeam();
  const approve = (key: string, ...flags: string[]) =>
    laptop.run("approve", "review", "--key", key, "--server", server.url, "--json", ...flags);

  expect((await approve(keys.stranger.file)).json.error.code).toBe("GATE_SIGNER_NOT_LISTED");
  expect((await approve(keys.ann.file, "-m", " fine ")).json).toMatchObject({
    recorded: true,
    next: [expect.stringMatching(/--key FILE.* --server /)],
  });
  expect((await approve(keys.ann.file, "-m", "fine")).json.recorded).toBe(false);
  expect(server.project.exists("shipped")).toBe(false);

  const socket = join(laptop.root, "agent.sock");
  laptop.spawn(["ssh-agent", "-D", "-a", socket]);
  await until(() => existsSync(socket));
  laptop.env.SSH_AUTH_SOCK = socket;
  await laptop.exec(["ssh-add", keys.bob.file]);
  rmSync(keys.bob.file);

  expect((await approve(`${keys.bob.file}.pub`)).json.state).toBe("satisfied");
  await until(() => server.project.exists("shipped"));
  expect((await server.project.run("audit")).code).toBe(0);
});

test("a server takes a signature only for its place, its time and its decision", async () => {
  const { runs, run, digest, keys } = await serveToTeam();
  const body = { decision: "approved", expect: digest };
  const prepared = (await runs.post(`/${run}/gates/review/signing`, body)).json;

  async function send(signedAs: object, sentAs: object = {}): Promise<string | boolean> {
    const claim = { ...prepared, journal: run, ...signedAs };
    const signed = {
      signature: keys.ann.sign(buildSignedMessage(claim.plan, claim)),
      at: claim.at,
      prev: claim.prev,
    };
    const { json } = await runs.post(`/${run}/gates/review/decisions`, { ...body, signed, ...sentAs });

    return json.code ?? json.recorded;
  }

  expect(await send({ at: "2099-01-01T00:00:00.000Z" })).toBe("RUN_BUSY");
  expect(await send({ at: "2020-01-01T00:00:00.000Z" })).toBe("RUN_BUSY");
  expect(await send({ decision: "rejected" })).toBe("GATE_SIGNER_NOT_LISTED");
  expect(await send({}, { comment: "not signed" })).toBe("GATE_SIGNER_NOT_LISTED");
  expect(await send({})).toBe(true);
  expect(await send({})).toBe("RUN_BUSY");
});

test.for([
  { run: "other" },
  { gate: "other" },
  { decision: "waived" },
  { subjects: {} },
  { comment: "other" },
])("a client does not sign when the server prepares %j", async (change) => {
  const subjects = { a: computeJsonDigest(1) };
  const intended = {
    run: "r",
    gate: "g",
    decision: "approved",
    comment: "ok",
    expect: computeJsonDigest(subjects),
  };
  const prepared = { ...intended, subjects, plan: "p", at: "t", seq: 2, prev: "h", ...change };

  await expect(signPreparedDecision(prepared, intended, { key: "unused", env: {} })).rejects.toThrow(
    "another decision than yours",
  );
});
