// `proviso ci`: judges a pull request by its base branch's policy, from its proof or by running the checks.
// It reads git and writes only to a temporary folder. It fetches nothing, and never opens the project's store.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { resolveCommit } from "../../git/resolve-commit.ts";
import { parseSigners } from "../../signatures/signers.ts";
import { checkStoredProofs, type ProofQuestion } from "../queries/check-proof.ts";
import { type BasePolicy, loadBasePolicy } from "./policy.ts";
import type { CiFindings, CiView } from "./views.ts";

export interface CiOptions {
  readonly base: string;
  readonly rev?: string;
  readonly operation?: string;
  /** Runs the checks on the files in the folder, instead of checking a proof. */
  readonly checks?: boolean;
  readonly signal?: AbortSignal;
}

export async function judgePullRequest(dir: string, options: CiOptions): Promise<CiView> {
  const { operation = "push", checks, signal } = options;
  const base = await resolveCommit(dir, options.base);
  const commit = await resolveCommit(dir, options.rev ?? "HEAD");
  const scratch = await mkdtemp(join(tmpdir(), "proviso-ci-"));

  try {
    const policy = await loadBasePolicy(dir, base, join(scratch, "base"));
    const findings = checks
      ? await (await import("./checks.ts")).runBaseChecks(policy, {
          dir,
          scratchHome: join(scratch, "store"),
          signal,
        })
      : await checkAgainstPolicy(policy, { dir, rev: commit, base, operation });

    return { commit, base, workflow: policy.plan.name, plan: policy.plan.digest, ...findings };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function checkAgainstPolicy(
  { pinned, plan, file }: BasePolicy,
  question: ProofQuestion,
): Promise<CiFindings> {
  const parsed = parseSigners(Object.values(pinned.signers ?? {}).join("\n"));
  if ("fault" in parsed || parsed.signers.length === 0) {
    throw new ProvisoError(
      "PROOF_NO_APPROVERS",
      `No gate in the base's ${file} has approvers, so there can be no proof. Add them, or use --checks.`,
    );
  }

  const proof = await checkStoredProofs(parsed.signers, { ...question, plan: plan.digest });
  if (proof.valid) return { accepted: true, proof, annotations: [] };

  const advice =
    proof.code === "PROOF_OTHER_PLAN"
      ? " The branch's workflow, cards or signers are not the base's. Rebase it, or have a maintainer merge that change."
      : "";

  return {
    accepted: false,
    proof,
    annotations: [{ level: "error", title: proof.code, message: proof.reason + advice, file }],
  };
}
