import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crypto, dsse } from "@sigstore/core";
import { computeDigest } from "../../src/core/digest.ts";
import { checkProof } from "../../src/project/queries/check-proof.ts";
import { test } from "../support/project.ts";
import { approvers, files, Site, workflow } from "./site.ts";

test.concurrent("a proof holds with no store and no workflow, and runs nothing", async ({
  scratch,
  expect,
}) => {
  const site = await Site.in(scratch(files));
  const plan = await site.approved("lead");
  expect((await site.prove()).json).toMatchObject({ operation: "deploy", plan, subjects: 2 });

  const copy = scratch({ ...files, trusted: site.line("agent") });
  copy.remove("proviso.yaml");
  const args = ["check-proof", "proof.json", "--signers", "trusted", "--plan", plan, "-C", copy.dir];
  const { code, stdout } = await site.project.run(...args, { cwd: ".." });

  expect(code).toBe(0);
  expect(stdout).toMatch(/Signed by approvers:\n {2}review was approved by lead@example.com/);
  expect(stdout).toMatch(/Only the word of whoever ran the checks .*ci@example.com.*\n {2}tests passed/);
  expect(stdout).not.toContain("without --plan");
  expect([copy.exists(".proviso"), copy.exists("../ran"), site.project.lines("../ran")]).toEqual([
    false,
    false,
    ["ran"],
  ]);
  expect(await site.verdict("--operation", "publish")).toMatch(/^1 PROOF_OTHER_OPERATION/);
});

test.concurrent("an independent DSSE library verifies an Ed25519 envelope", async ({ scratch, expect }) => {
  const site = await Site.in(scratch(files));
  await site.approved("lead");
  await site.prove();

  const envelope = JSON.parse(readFileSync(site.proof, "utf8"));
  const payload = Buffer.from(envelope.payload, "base64");
  const message = dsse.preAuthEncoding(envelope.payloadType, payload);
  const signature = Buffer.from(envelope.signatures[0].sig, "base64");

  expect(crypto.verify(message, site.publicKey("ci"), signature)).toBe(true);
  expect(crypto.verify(message, site.publicKey("lead"), signature)).toBe(false);
  expect(JSON.parse(payload.toString())).toMatchObject({
    subject: [
      { name: "deploy.sh" },
      { name: "site/index.html", digest: { sha256: computeDigest("hello").slice(7) } },
    ],
    predicate: { events: await site.events() },
  });
});

test.concurrent("any other key signs through ssh-keygen, and no key or bound file is overwritten", async ({
  scratch,
  expect,
}) => {
  const site = await Site.in(scratch(files));
  await site.approved("lead");
  await site.makeKey("builder", "ecdsa");

  const key = site.key("builder");
  expect((await site.project.run("prove", "deploy", "--key", key, "-o", key)).code).toBe(2);
  expect((await site.project.run("prove", "deploy", "--key", key, "-o", "deploy.sh")).code).toBe(2);
  expect((await site.project.run("prove", "deploy", "--key", key, "-o", "site/proof.json")).stderr).toContain(
    "where no gate binds it",
  );
  expect((await site.prove("absent")).json.error.code).toBe("PROOF_KEY_UNREADABLE");
  expect((await site.prove("builder")).code).toBe(0);

  appendFileSync(site.trusted, site.line("builder", 'namespaces="git" '));
  expect(await site.verdict()).toMatch(/^1 PROOF_NOT_SIGNED/);

  appendFileSync(site.trusted, site.line("builder", 'namespaces="proviso-proof" '));
  expect(await site.verdict()).toBe("0 valid");
});

test.concurrent("a garbled proof is refused, and one that was saved again is not", async ({
  scratch,
  expect,
}) => {
  const site = await Site.in(scratch(files));
  await site.approved("lead");
  expect(await site.verdict()).toMatch(/^1 PROOF_UNREADABLE/);

  await site.prove();
  const text = readFileSync(site.proof, "utf8");
  const envelope = JSON.parse(text);
  const verdictOn = (content) => {
    writeFileSync(site.proof, content);
    return site.verdict();
  };

  expect(await verdictOn(text.slice(0, 500))).toMatch(/^1 PROOF_UNREADABLE/);
  expect(await verdictOn(JSON.stringify({ ...envelope, payload: "e30=" }))).toMatch(/^1 PROOF_NOT_SIGNED/);
  expect(await verdictOn(`\ufeff${JSON.stringify(envelope, null, 2).replaceAll("\n", "\r\n")}`)).toBe(
    "0 valid",
  );

  await site.forge(await site.events(), { predicateType: "urn:other" });
  expect(await site.verdict()).toMatch(/^1 PROOF_UNREADABLE/);
});

test.concurrent("two keys of one trusted signer make no quorum of two", async ({ scratch, expect }) => {
  const review = { approvers: { ...approvers, quorum: 2 } };
  const site = await Site.in(scratch({ ...files, "proviso.yaml": workflow(review) }));
  await site.approved("lead", "second");
  await site.prove("lead");
  expect((await site.check("--json")).json.approvals).toHaveLength(2);

  writeFileSync(site.trusted, site.line("lead") + site.line("second", "", "lead"));
  expect(await site.verdict()).toMatch(/^1 PROOF_NO_QUORUM .*needs 2 distinct/);
});

test.concurrent("an expired approval and a cancelled run are refused", async ({ scratch, expect }) => {
  const site = await Site.in(scratch({ ...files, "proviso.yaml": workflow({ valid_for: "1h" }) }));
  await site.approved("lead");
  await site.prove();
  expect(await site.verdict()).toBe("0 valid");

  site.project.write({ "../later.cjs": "const now = Date.now; Date.now = () => now() + 2 * 3600_000;" });
  const env = { NODE_OPTIONS: `--require ${join(site.project.root, "later.cjs")}` };
  const later = await site.project.run("check-proof", site.proof, "--signers", site.trusted, "--json", {
    env,
  });
  expect(later.json).toMatchObject({
    code: "PROOF_NOT_AUTHORIZED",
    reason: expect.stringContaining("stale"),
  });

  await site.project.run("cancel");
  await site.forge(await site.events());
  expect(await site.verdict()).toMatch(/^1 PROOF_NOT_AUTHORIZED .*cancelled/);
});

test.concurrent.for([
  ["deploy.sh", /^0 valid/],
  ["notes.md", /^1 PROOF_NO_APPROVERS .*binds notes.md/],
] as const)(
  "a check that rests on approvers grants only what they signed: %s",
  async ([bound, verdict], { scratch, expect }) => {
    const smoke = {
      id: "smoke",
      run: "true",
      gate: { binds: [bound], depends_on: ["review"], grants: ["deploy"] },
    };
    const site = await Site.in(
      scratch({ ...files, "notes.md": "a", "proviso.yaml": workflow({ grants: undefined }, [smoke]) }),
    );
    await site.approved("lead");
    await site.project.run("resume");

    await site.prove();
    expect(existsSync(site.proof)).toBe(bound === "deploy.sh");

    await site.forge(await site.events());
    expect(await site.verdict()).toMatch(verdict);
  },
);

test.concurrent("git binds need a checkout, and what is out of sight is named", async ({
  scratch,
  expect,
}) => {
  const plan = {
    name: "site",
    providers: { docs: { files: ["docs/*.md"] } },
    budgets: { llm: { max: "5.00", currency: "USD", scope: "day" } },
    steps: [
      { id: "facts", retrieve: { from: ["docs"], goal: "refunds", max_tokens: 500 } },
      {
        id: "review",
        gate: { binds: ["git:site", "context:facts", "budget:llm"], grants: ["deploy"], approvers },
      },
    ],
  };
  const site = await Site.in(scratch({ ...files, "docs/a.md": "We give refunds.", "proviso.yaml": plan }));
  await site.project.exec(["git", "init", "-q"]);
  await site.approved();
  expect((await site.project.run("budget", "set", "llm", "--max", "6.00")).code).toBe(0);
  await site.decide("approve", "lead");
  await site.prove();

  expect((await site.check("--json")).json.unchecked).toEqual([
    "budget:llm",
    expect.stringMatching(/^context:/),
  ]);

  site.project.remove(".git");
  expect(await site.verdict()).toMatch(/^1 PROOF_FILES_DIFFER .*not in a git repository/);
});

test("a signers file that is empty or UTF-16 is named as the cause", async ({ scratch, expect }) => {
  const project = scratch({ empty: "\n", wide: Buffer.from("\ufeffa ssh-ed25519 AAAA", "utf16le") });
  const check = (name) => checkProof("proof.json", { signers: project.path(name), dir: project.dir });

  await expect(check("empty")).rejects.toThrow("lists no key");
  await expect(check("wide")).rejects.toMatchObject({
    problems: [{ message: expect.stringContaining("UTF-8") }],
  });
});
