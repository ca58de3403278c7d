import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { errorMessage, ProvisoError } from "../../core/error.ts";
import { stringifyExact } from "../../core/exact-json.ts";
import { storeProof } from "../../git/proof-refs.ts";
import { findCommitId } from "../../git/queries.ts";
import { signEnvelope } from "../../proofs/envelope.ts";
import { auditAndFold, buildStatement, type ProvedRun, type Statement } from "../../proofs/statement.ts";
import { replaceFile, resolveWritePath } from "../../subjects/replace-file.ts";
import { type AuthorizeOptions, authorizeOperation } from "../queries/authorize.ts";
import { findProofBasis } from "../queries/proof-basis.ts";
import { getRunWorkspace } from "../runs/runner.ts";
import type { RunChoice } from "../runs/select.ts";
import { selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";

export interface ProveOptions extends RunChoice {
  /** The path of the SSH key to sign with. */
  readonly key: string;
  /** The path of the proof to write. Without it, the proof is of the commit HEAD, and goes in a git ref. */
  readonly output?: string;
}

export type ProvedView = ({ readonly file: string } | { readonly ref: string }) & {
  readonly run: string;
  readonly operation: string;
  readonly plan: string;
  readonly subjects: number;
  /** The fingerprint of the key that signed the envelope. */
  readonly key: string;
};

/** Writes a proof of an operation that is authorized now. It records nothing. */
export async function prove(ws: Workspace, operation: string, options: ProveOptions): Promise<ProvedView> {
  const { key, output } = options;
  if (output !== undefined && resolveWritePath(key) === resolveWritePath(output)) {
    throw new ProvisoError("USAGE", `${output} is the key, and would be overwritten. Name another file.`);
  }

  const named = options.run !== undefined && (await selectRun(ws, options));
  const rev = output === undefined ? await resolveHead(named ? getRunWorkspace(ws, named) : ws) : undefined;
  const { journal, dir } = await loadAuthorizingJournal(ws, operation, { run: options.run, rev });
  const { approved } = await findProofBasis({ ...journal, operation, dir, rev, now: Date.now() });

  const { run, plan } = journal.state;
  const statement = buildStatement(operation, journal, approved);
  if (output !== undefined) assertNotApproved(output, statement, dir);

  const envelope = await signEnvelope(Buffer.from(stringifyExact(statement)), key, ws.env);
  const text = `${JSON.stringify(envelope)}\n`;
  const facts = {
    run,
    operation,
    plan: plan.digest,
    subjects: statement.subject.length,
    key: envelope.signatures[0]?.keyid ?? "",
  };
  if (output === undefined)
    return {
      ref: await storeProof(dir, rev as string, { kind: "proof", text }, new Date().toISOString()),
      ...facts,
    };

  await writeProofFile(ws, output, text, facts);
  return { file: output, ...facts };
}

/** The journal of the run that authorizes the operation now, and that run's folder. Throws if none does. */
export async function loadAuthorizingJournal(
  ws: Workspace,
  operation: string,
  options: AuthorizeOptions,
): Promise<{ journal: ProvedRun; dir: string }> {
  const { run, authorized, explanation } = await authorizeOperation(ws, operation, options);
  if (!authorized || run === null) {
    throw new ProvisoError("PROOF_NOT_AUTHORIZED", `There is nothing to prove: ${explanation}.`);
  }

  const selected = await selectRun(ws, { run });

  return {
    journal: auditAndFold(run, await selected.store.read(run)),
    dir: getRunWorkspace(ws, selected).dir,
  };
}

async function resolveHead({ dir }: Workspace): Promise<string> {
  const head = await findCommitId(dir, "HEAD");
  if (head) return head;

  throw new ProvisoError("USAGE", "There is no commit here to keep a proof for. Name a file with --output.");
}

function assertNotApproved(output: string, { subject }: Statement, dir: string): void {
  const target = resolveWritePath(output);

  if (existsSync(target) && subject.some(({ name }) => resolveWritePath(resolve(dir, name)) === target)) {
    throw new ProvisoError("USAGE", `${output} was approved, and would be overwritten. Name another file.`);
  }
}

async function writeProofFile(
  ws: Workspace,
  output: string,
  text: string,
  { run, operation }: Pick<ProvedView, "run" | "operation">,
): Promise<void> {
  const target = resolveWritePath(output);
  const isNew = !existsSync(target);

  try {
    replaceFile(output, Buffer.from(text));
  } catch (error) {
    throw new ProvisoError("PROOF_NOT_WRITTEN", `${output} cannot be written: ${errorMessage(error)}`);
  }

  if (isNew && !(await authorizeOperation(ws, operation, { run })).authorized) {
    rmSync(target);
    throw new ProvisoError(
      "PROOF_NOT_WRITTEN",
      `With ${output} in place, ${operation} is no longer authorized, so it was removed. Write the proof where no gate binds it.`,
    );
  }
}
