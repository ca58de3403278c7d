import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, ProvisoError } from "../../core/error.ts";
import { stringifyExact } from "../../core/exact-json.ts";
import { seal } from "../../proofs/envelope.ts";
import { audited, statementOf } from "../../proofs/statement.ts";
import type { Store } from "../../store/store.ts";
import { replaceFile, resolveWritePath } from "../../subjects/replace-file.ts";
import { authorizeOperation } from "../queries/authorize.ts";
import { findProofBasis } from "../queries/proof-basis.ts";
import { getRunWorkspace } from "../runs/runner.ts";
import type { RunChoice } from "../runs/select.ts";
import { selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";

export interface ProveOptions extends RunChoice {
  /** The path of the SSH key to sign with. `output` is the path of the proof to write. */
  readonly key: string;
  readonly output: string;
}

export interface ProvedView {
  readonly file: string;
  readonly run: string;
  readonly operation: string;
  readonly plan: string;
  readonly subjects: number;
  /** The fingerprint of the key that signed the envelope. */
  readonly key: string;
}

/** Writes a proof of an operation that is authorized now. It records nothing. */
export async function prove(ws: Workspace, operation: string, options: ProveOptions): Promise<ProvedView> {
  const { key, output } = options;
  if (resolveWritePath(key) === resolveWritePath(output)) {
    throw new ProvisoError("USAGE", `${output} is the key, and would be overwritten. Name another file.`);
  }

  const { run, authorized, explanation } = await authorizeOperation(ws, operation, { run: options.run });
  if (!authorized || run === null) {
    throw new ProvisoError("PROOF_NOT_AUTHORIZED", `There is nothing to prove: ${explanation}.`);
  }

  const { dir } = getRunWorkspace(ws, await selectRun(ws, { run }));
  const journal = audited(run, await ((await ws.store()) as Store).read(run));
  const { approved } = await findProofBasis({ ...journal, operation, dir, now: Date.now() });

  const statement = statementOf(operation, journal, approved);
  const target = resolveWritePath(output);
  const isNew = !existsSync(target);
  if (!isNew && statement.subject.some(({ name }) => resolveWritePath(resolve(dir, name)) === target)) {
    throw new ProvisoError("USAGE", `${output} was approved, and would be overwritten. Name another file.`);
  }

  const envelope = await seal(Buffer.from(stringifyExact(statement)), key, ws.env);

  try {
    replaceFile(output, Buffer.from(`${JSON.stringify(envelope)}\n`));
  } catch (error) {
    throw new ProvisoError("PROOF_NOT_WRITTEN", `${output} cannot be written: ${messageOf(error)}`);
  }

  if (isNew && !(await authorizeOperation(ws, operation, { run })).authorized) {
    rmSync(target);
    throw new ProvisoError(
      "PROOF_NOT_WRITTEN",
      `With ${output} in place, ${operation} is no longer authorized, so it was removed. Write the proof where no gate binds it.`,
    );
  }

  return {
    file: output,
    run,
    operation,
    plan: journal.state.plan.digest,
    subjects: statement.subject.length,
    key: envelope.signatures[0]?.keyid ?? "",
  };
}
