import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { test } from "../support/project.ts";
import { readReference } from "../support/reference.ts";
import { files, Site } from "./site.ts";

const root = join(import.meta.dirname, "../..");
const example = join(root, "examples/github-actions/deploy.yml");

test("actionlint accepts the GitHub Actions example", ({ expect, skip }) => {
  const { error, status, stdout } = spawnSync("actionlint", [example], { encoding: "utf8" });
  if (error) skip("actionlint is not installed; conda-forge has it");

  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test.concurrent("the example's step passes only with the settings' signers and plan", async ({
  scratch,
  expect,
}) => {
  const site = await Site.in(scratch(files));
  const plan = await site.approved("lead");
  await site.prove();
  copyFileSync(site.proof, site.project.path("proof.json"));

  const { jobs } = parse(readFileSync(example, "utf8"));
  const settings = {
    RUNNER_TEMP: site.project.root,
    SIGNERS: readFileSync(site.trusted, "utf8"),
    PLAN: plan,
  };
  const step = async (env) =>
    (
      await site.project.exec(["bash", "-ec", jobs.proof.steps.at(-1).run], {
        cwd: "..",
        env: { ...settings, ...env },
      })
    ).code;

  expect(jobs.deploy.needs).toBe("proof");
  expect(await step({})).toBe(0);
  expect(await step({ PLAN: "" })).toBe(2);
  expect(await step({ SIGNERS: site.line("agent") })).toBe(1);
});

test.concurrent("the manual's example ends in a proof that holds", async ({ scratch, expect }) => {
  const page = readReference("gates-and-effects", "## Proofs");
  const block = (language) => page.split(`\`\`\`${language}\n`)[1].split("```")[0];
  const site = await Site.in(scratch({ ...files, "proviso.yaml": block("yaml") }));

  const setUp = "mkdir ~/.ssh; cp ../lead ~/.ssh/id_ed25519; cp ../trusted ~/trusted_signers";
  const { code, stdout } = await site.project.exec(["sh", "-c", `${setUp}\n${block("sh")}`]);

  expect(stdout).toContain("The proof holds");
  expect(code).toBe(0);
});
