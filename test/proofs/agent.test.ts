import { lstatSync, mkdtempSync, symlinkSync, unlinkSync } from "node:fs";
import { basename } from "node:path";
import { describe } from "vitest";
import { computeDigest, computeJsonDigest } from "../../src/core/digest.ts";
import { checkProof } from "../../src/project/queries/check-proof.ts";
import { openDigestCache } from "../../src/subjects/snapshot/digest-cache.ts";
import { test } from "../support/project.ts";
import { approvers, files, rechained, Site, workflow } from "./site.ts";

// The agent has the checkout, the store, and even the key that signs proofs. It has no approver's key.
describe.concurrent("an agent that controls the checkout and the store", () => {
  test("gains nothing by passing for a person", async ({ scratch, expect }) => {
    const site = await Site.in(scratch(files));
    await site.approved();

    const env = { PROVISO_ACTOR: undefined };
    expect((await site.project.run("approve", "review", { env })).code).not.toBe(0);
    expect((await site.project.run("approve", "review", "--key", site.key("agent"), { env })).code).not.toBe(
      0,
    );
    expect((await site.prove()).json.error.code).toBe("PROOF_NOT_AUTHORIZED");

    const events = await site.events();
    await site.forge(events);
    expect(await site.verdict()).toMatch(/^1 PROOF_NO_QUORUM/);

    const subjects = { "deploy.sh": computeDigest("#!/bin/sh\n"), "site/index.html": computeDigest("hello") };
    const fact = {
      type: "decision",
      gate: "review",
      decision: "approved",
      actor: "human:lead",
      at: events[0].at,
    };
    await site.forge(
      rechained([...events, { ...fact, subjects, digest: computeJsonDigest(subjects), count: 2 }]),
    );

    expect(await site.verdict()).toMatch(
      /^1 PROOF_JOURNAL_BROKEN .*counts for nothing at review: it is not signed/,
    );
  });

  test("cannot forge rows, even if it chains them again", async ({ scratch, expect }) => {
    const site = await Site.in(scratch(files));
    await site.approved("lead");
    const events = await site.events();

    await site.forge(rechained(events));
    expect(await site.verdict()).toBe("0 valid");

    await site.forge(events, {}, "agent");
    expect(await site.verdict()).toMatch(/^1 PROOF_NOT_SIGNED/);

    const earlier = events.with(1, { ...events[1], actor: "human:lead" });
    await site.forge(earlier);
    expect(await site.verdict()).toMatch(/^1 PROOF_JOURNAL_BROKEN .*event 2 does not match its hash/);

    await site.forge(rechained(earlier));
    expect(await site.verdict()).toMatch(
      /^1 PROOF_JOURNAL_BROKEN .*counts for nothing at review: .*signature/,
    );

    site.project.write({ "deploy.sh": "evil" });
    const subjects = { ...events.at(-1).subjects, "deploy.sh": computeDigest("evil") };
    await site.forge(
      rechained(events.with(-1, { ...events.at(-1), subjects, digest: computeJsonDigest(subjects) })),
    );
    expect(await site.verdict()).toMatch(
      /^1 PROOF_JOURNAL_BROKEN .*counts for nothing at review: .*signature/,
    );

    await site.forge(events, {
      subject: [{ name: "deploy.sh", digest: { sha256: computeDigest("evil").slice(7) } }],
    });
    expect(await site.verdict()).toMatch(/^1 PROOF_OTHER_SUBJECTS/);
  });

  test.for(["agent", "ci"])("cannot swap in the %s key as an approver", async (name, { scratch, expect }) => {
    const site = await Site.in(scratch(files));
    const { plan } = (await site.project.run("check", "--json")).json;

    site.project.write({ allowed_signers: site.line(name, "", "lead") });
    await site.approved(name);
    expect((await site.prove()).code).toBe(0);

    expect(await site.verdict()).toMatch(/^1 PROOF_NO_QUORUM .*does not list as an approver/);
    expect(await site.verdict("--plan", plan)).toMatch(/^1 PROOF_OTHER_PLAN/);
  });

  test("cannot edit the approvers or the tests out of the workflow", async ({ scratch, expect }) => {
    const site = await Site.in(scratch(files));
    const { plan } = (await site.project.run("check", "--json")).json;

    site.project.write({ "proviso.yaml": workflow({ approvers: undefined }) });
    await site.project.exec(["sh", "-c", "proviso run; proviso approve review"]);
    expect((await site.prove()).json.error.code).toBe("PROOF_NO_APPROVERS");

    await site.forge(await site.events());
    expect(await site.verdict()).toMatch(/^1 PROOF_NO_APPROVERS/);

    site.project.write({ "proviso.yaml": workflow({ depends_on: undefined }) });
    await site.approved("lead");
    await site.prove();
    expect(await site.verdict("--plan", plan)).toMatch(/^1 PROOF_OTHER_PLAN/);
    expect((await site.check()).stdout).toContain("any plan that these signers approved is accepted");
  });

  test("cannot replay an old approval, or another run's", async ({ scratch, expect }) => {
    const site = await Site.in(scratch(files));
    await site.approved("lead");
    const approval = (await site.events()).at(-1);

    await site.decide("reject", "second", "-m", "not today");
    const rejected = await site.events();
    await site.forge(rejected);
    expect(await site.verdict()).toMatch(/^1 PROOF_NOT_AUTHORIZED .*rejected.*not today/);

    await site.forge(rechained([...rejected, approval]));
    expect(await site.verdict()).toMatch(
      /^1 PROOF_JOURNAL_BROKEN .*counts for nothing at review: .*signature/,
    );

    await site.approved();
    await site.forge(rechained([...(await site.events()), approval]));
    expect(await site.verdict()).toMatch(
      /^1 PROOF_JOURNAL_BROKEN .*counts for nothing at review: .*signature/,
    );
  });

  test("cannot change, add or remove a file after approval", async ({ scratch, expect }) => {
    const site = await Site.in(scratch({ ...files, "proviso.yaml": workflow({ expires_on_change: false }) }));
    await site.approved("lead");
    await site.prove();

    site.project.write({ "site/index.html": "hullo" });
    expect(await site.verdict()).toMatch(/^1 PROOF_FILES_DIFFER .*site\/index.html changed/);

    site.project.write({ "site/index.html": "hello", "site/.extra": "evil" });
    expect(await site.verdict()).toMatch(/^1 PROOF_FILES_DIFFER .*site\/.extra added/);

    site.project.remove("site/.extra");
    expect(await site.verdict()).toBe("0 valid");

    site.project.remove("deploy.sh");
    expect(await site.verdict()).toMatch(/^1 PROOF_FILES_DIFFER .*deploy.sh removed/);
  });

  test.for(["site/**", "git:site"])(
    "cannot slip files into %s by a link or a .proviso folder",
    async (bind, { scratch, expect }) => {
      const gate = { binds: [bind], grants: ["deploy"], approvers };
      const project = scratch({
        ...files,
        "site/copy.html": "hello",
        "twin.html": "hello",
        "proviso.yaml": { name: "site", steps: [{ id: "review", gate }] },
      });
      const site = await Site.in(project);
      await project.exec(["git", "init", "-q"]);
      await site.approved("lead");
      await site.prove();

      async function verdict() {
        const view = await checkProof(site.proof, { signers: site.trusted, dir: project.dir });

        return view.valid ? "valid" : `${view.code} ${view.reason}`;
      }

      function linking(target) {
        project.remove("site/copy.html");
        symlinkSync(target, project.path("site/copy.html"));

        return verdict();
      }

      const outAndBack = `../../${basename(project.dir)}/site/index.html`;
      expect(await linking(project.path("site/index.html"))).toMatch(
        /^PROOF_FILES_DIFFER .*may lead elsewhere/,
      );
      expect(await linking(outAndBack)).toMatch(/^PROOF_FILES_DIFFER .*may lead elsewhere/);
      expect(await linking("../twin.html")).toMatch(
        /^PROOF_FILES_DIFFER .*site\/copy.html to a file that is not bound/,
      );
      expect(await linking("./index.html")).toMatch(/^PROOF_FILES_DIFFER .*: site\/copy.html changed\.$/);

      // Empty here, and perhaps not where the files are used.
      symlinkSync(mkdtempSync(`${project.root}/empty`), project.path("site/more"));
      expect(await verdict()).toMatch(/^PROOF_FILES_DIFFER .*site\/more is a link/);
      unlinkSync(project.path("site/more"));

      project.write({ "site/.proviso/added.js": "evil" });
      expect(await verdict()).toMatch(/^PROOF_FILES_DIFFER .*no approval covers/);
    },
  );

  test("cannot hide a change behind the digest cache", async ({ scratch, expect }) => {
    const site = await Site.in(scratch(files));
    await site.approved("lead");
    await site.prove();

    const path = site.project.write({ "deploy.sh": "evil" }).path("deploy.sh");
    const cache = openDigestCache(site.project.path(".proviso/digests"));
    cache.set(path, lstatSync(path), { digest: computeDigest("#!/bin/sh\n"), size: 4 });
    cache.save();

    expect((await site.project.run("authorize", "deploy")).code).toBe(0);
    expect(await site.verdict()).toMatch(/^1 PROOF_FILES_DIFFER .*deploy.sh changed/);
  });

  test("cannot narrow the binds by events after the signature", async ({ scratch, expect }) => {
    const steps = [
      { id: "pick", run: "cat pattern", gate: { binds: ["pattern"] } },
      { id: "review", gate: { binds: ["${{ steps.pick.output }}"], grants: ["deploy"], approvers } },
    ];
    const site = await Site.in(
      scratch({ ...files, pattern: "site/**", "proviso.yaml": { name: "site", steps } }),
    );
    await site.approved("lead");

    site.project.write({ pattern: "site/index.html", "site/extra": "evil" });
    await site.project.run("resume");
    expect((await site.project.run("authorize", "deploy")).code).toBe(0);
    expect((await site.prove()).json.error.code).toBe("PROOF_FILES_DIFFER");

    await site.forge(await site.events());
    expect(await site.verdict()).toMatch(/^1 PROOF_FILES_DIFFER .*site\/extra added/);
  });
});
