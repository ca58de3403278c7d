// Sends the signed approval of each pushed commit to the remote that the commit goes to, if the plan asks for that.

import { errorMessage, ProvisoError } from "../core/error.ts";
import { stringifyExact } from "../core/exact-json.ts";
import { pushProofRefs, storeProof } from "../git/proof-refs.ts";
import type { PushedCommit } from "../git/push.ts";
import { findTopFolder } from "../git/queries.ts";
import { resolveCommit } from "../git/resolve-commit.ts";
import { loadAuthorizingJournal } from "../project/commands/prove.ts";
import { checkStoredProofs } from "../project/queries/check-proof.ts";
import { findProofBasis } from "../project/queries/proof-basis.ts";
import type { Workspace } from "../project/workspace.ts";
import { cutAtLastSignature } from "../proofs/approval.ts";
import { buildStatement, type ProvedRun } from "../proofs/statement.ts";
import { listGatesToJudge } from "../rules/permission.ts";
import type { HookRefusal } from "./refusal.ts";

interface CommitToProve {
  readonly operation: string;
  readonly dir: string;
  readonly rev: string;
}

/** Call it once the push is allowed. It stops the push if a proof cannot go first, since CI would refuse the branch. */
export async function sendProofs(
  ws: Workspace,
  operations: ReadonlySet<string>,
  commits: readonly PushedCommit[],
  url: string,
): Promise<HookRefusal | undefined> {
  const refs = new Set<string>();

  for (const { id } of commits) {
    const rev = await resolveCommit(ws.dir, id);

    for (const operation of operations) {
      const found = await prepareProof(ws, operation, rev);
      if (typeof found === "object") return found;
      if (found) refs.add(found);
    }
  }
  if (refs.size === 0) return undefined;
  if (!url) {
    const reason =
      "The approval must go with the push, and the installed hook is too old to say to which remote.";
    return { reason, next: ["proviso hook install git"] };
  }

  // Git reads a relative address from the top folder.
  const top = await findTopFolder(ws.dir);
  const failure = await pushProofRefs(typeof top === "string" ? top : ws.dir, url, [...refs]);
  if (!failure) return undefined;

  return {
    reason: `The approval could not be sent ahead of the branch (${failure}). Check that you may push refs under refs/proviso/, then push again.`,
    next: [],
  };
}

/** The ref to send, if the plan wants one. */
async function prepareProof(
  ws: Workspace,
  operation: string,
  rev: string,
): Promise<string | HookRefusal | undefined> {
  const { journal, dir } = await loadAuthorizingJournal(ws, operation, { rev });
  const { plan } = journal.state;
  const approvers = listGatesToJudge(plan, operation).flatMap(({ gate }) => gate.approvers ?? []);
  if (!approvers.some(({ pushesProofs }) => pushesProofs)) return undefined;

  const question = { operation, dir, rev };

  try {
    return await storeApproval(cutAtLastSignature(journal, operation), question);
  } catch (error) {
    if (!(error instanceof ProvisoError)) throw error;

    const signers = approvers.flatMap((one) => one.signers);
    const proven = await checkStoredProofs(signers, { ...question, plan: plan.digest });

    return proven.valid ? proven.ref : explainUnprovable(journal, question, error);
  }
}

/** A check that passed only after the last signature needs someone's word, which `prove` gives. Nothing else does. */
function explainUnprovable(
  journal: ProvedRun,
  question: CommitToProve,
  cause: ProvisoError,
): Promise<HookRefusal> {
  const lead = `The approval of ${question.rev.slice(0, 12)} would not hold on another machine`;

  return findProofBasis({ ...journal, ...question, now: Date.now() }).then(
    () => ({
      reason: `${lead}, since the run went on after it was signed: ${cause.message}`,
      next: [`proviso prove ${question.operation} --key FILE`],
    }),
    (error: unknown) => ({ reason: `${lead}: ${errorMessage(error)}`, next: [] }),
  );
}

async function storeApproval(journal: ProvedRun, question: CommitToProve): Promise<string> {
  const { operation, dir, rev } = question;
  const { approved } = await findProofBasis({ ...journal, ...question, now: Date.now() });
  const statement = buildStatement(operation, journal, approved);
  const signedAt = String(statement.predicate.events.at(-1)?.at);

  return storeProof(dir, rev, { kind: "approval", text: `${stringifyExact(statement)}\n` }, signedAt);
}
