import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decide } from "../../src/project/commands/decide.ts";
import { prove } from "../../src/project/commands/prove.ts";
import { startRun } from "../../src/project/commands/run.ts";
import { exportRun } from "../../src/project/queries/export.ts";
import { openWorkspace } from "../../src/project/workspace.ts";

/** What a real run leaves, for the targets to damage. */
export interface Specimen {
  readonly dir: string;
  /** The paths of the signers that a checker trusts, and of a key among them that signs only proofs. */
  readonly signers: string;
  readonly prover: string;
  readonly exported: readonly string[];
  readonly proof: string;
  /** Of `message` in the namespace `proviso`, by each kind of key. */
  readonly signatures: readonly string[];
}

export const message = Buffer.from("approved");

const workflow = {
  name: "site",
  budgets: { llm: { max: "5.00", currency: "USD" } },
  steps: [
    { id: "build", run: "echo built", spend: { budget: "llm", max: "1.00" }, each: { in: ["a"] } },
    { id: "tests", files_exist: ["page"], gate: { binds: ["page"] } },
    {
      id: "review",
      gate: { binds: ["page"], depends_on: ["tests"], grants: ["deploy"], approvers: { signers: "signers" } },
    },
  ],
};

export async function specimenIn(scratch: string): Promise<Specimen> {
  const env = { PATH: process.env.PATH, HOME: scratch, PROVISO_ACTOR: "human:fuzz" };
  const keygen = (args: string[], input?: Buffer): string =>
    execFileSync("ssh-keygen", ["-q", ...args], { env, input, stdio: "pipe" }).toString();

  const keyOf = (name: string, ...kind: string[]): string => {
    keygen(["-t", ...kind, "-N", "", "-C", "", "-f", join(scratch, name)]);
    return join(scratch, name);
  };
  const [lead, prover] = [keyOf("lead", "ed25519"), keyOf("ci", "ed25519")];
  const keys = [lead, keyOf("ecdsa", "ecdsa"), keyOf("rsa", "rsa", "-b", "1024")];

  const dir = join(scratch, "site");
  const [signers, output] = [join(dir, "signers"), join(scratch, "proof.json")];
  mkdirSync(dir);
  writeFileSync(join(dir, "page"), "hello");
  writeFileSync(
    signers,
    `lead ${readFileSync(`${lead}.pub`)}ci namespaces="proviso-proof" ${readFileSync(`${prover}.pub`)}`,
  );

  const ws = openWorkspace({ dir, env });

  try {
    await startRun(ws, workflow);
    await decide(ws, "review", "approved", { key: lead, comment: "Fine." });
    await prove(ws, "deploy", { key: prover, output });

    return {
      dir,
      signers,
      prover,
      exported: [...(await exportRun(ws)).lines],
      proof: readFileSync(output, "utf8"),
      signatures: keys.map((key) => keygen(["-Y", "sign", "-n", "proviso", "-f", key], message)),
    };
  } finally {
    await ws.close();
  }
}
