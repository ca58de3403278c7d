// Keeps proofs in git, each under a ref of its own: `refs/proviso/proofs/TREE/ID`. A ref is named after its content
// and never moves, so there is nothing to merge, and two pushes cannot overwrite each other. TREE is the tree of the
// proven commit, which outlives a reworded message or a squash.

import { ProvisoError } from "../core/error.ts";
import { runGit } from "./run.ts";

export const proofRefPrefix = "refs/proviso/proofs/";

/** A `proof` is a signed envelope. An `approval` is a bare statement whose journal ends in a signed decision. */
export interface StoredProof {
  readonly kind: "proof" | "approval";
  readonly text: string;
}

interface ProofBlob extends Pick<StoredProof, "kind"> {
  readonly object: string;
  readonly size: number;
}

/** Returns the ref. The same proof gives the same ref on any machine. `at` orders a tree's proofs. */
export async function storeProof(
  dir: string,
  commit: string,
  { kind, text }: StoredProof,
  at: string,
): Promise<string> {
  const blob = await git(dir, ["hash-object", "-w", "--stdin"], text);
  const tree = await git(dir, ["mktree"], `100644 blob ${blob}\t${kind}.json\n`);
  const maker = `proviso <proviso@localhost> ${Math.floor(Date.parse(at) / 1000)} +0000`;
  const body = `tree ${tree}\nauthor ${maker}\ncommitter ${maker}\n\nproviso ${kind}\n`;
  const id = await git(dir, ["hash-object", "-w", "-t", "commit", "--stdin"], body);
  const ref = (await findRefFolder(dir, commit)) + id;

  await git(dir, ["update-ref", ref, id]);
  return ref;
}

/** The refs that this clone has for the commit's tree, newest first. */
export async function listProofRefs(dir: string, commit: string): Promise<string[]> {
  const folder = await findRefFolder(dir, commit);
  const lines = await git(dir, ["for-each-ref", "--sort=-committerdate", "--format=%(refname)", folder]);

  return lines.split("\n").filter(Boolean);
}

export async function readStoredProof(dir: string, ref: string, maxBytes: number): Promise<StoredProof> {
  const blob = await findProofBlob(dir, ref);
  if (!blob || blob.size > maxBytes)
    throw new ProvisoError("PROOF_UNREADABLE", `${ref} holds no proof, or one that is too large.`);

  return { kind: blob.kind, text: await git(dir, ["cat-file", "blob", blob.object]) };
}

/** Whether a push of the commit to this ref sends one proof and nothing else, so that no gate need judge it. */
export async function isProofPush(dir: string, ref: string, commit: string): Promise<boolean> {
  if (!ref.startsWith(proofRefPrefix) || !ref.endsWith(`/${commit}`)) return false;

  const hasParent = (await git(dir, ["rev-list", "--max-count=2", commit, "--"])) !== commit;

  return !hasParent && (await findProofBlob(dir, commit)) !== undefined;
}

/** Returns why it failed, if it did. It skips the pre-push hook, since that is what calls it. */
export async function pushProofRefs(
  top: string,
  url: string,
  refs: readonly string[],
): Promise<string | undefined> {
  const options = ["--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
  const push = (): ReturnType<typeof runGit> => runGit(top, ["push", ...options, "--", url, ...refs]);

  // If someone creates the same ref at that moment, the first try fails and the second finds it there.
  const first = await push();
  const last = "reason" in first ? await push() : first;

  return "reason" in last ? last.reason.replace(/^cannot be read by git \((.*)\)$/, "$1") : undefined;
}

async function findProofBlob(dir: string, rev: string): Promise<ProofBlob | undefined> {
  const listing = await runGit(dir, ["ls-tree", "--long", "--full-tree", rev]);
  const text = "reason" in listing ? "" : listing.stdout.toString();
  const [, object, size, kind] = /^100644 blob (\w+) +(\d+)\t(proof|approval)\.json\n$/.exec(text) ?? [];

  return object ? { object, size: Number(size), kind: kind as StoredProof["kind"] } : undefined;
}

async function findRefFolder(dir: string, commit: string): Promise<string> {
  return `${proofRefPrefix}${await git(dir, ["rev-parse", "--verify", `${commit}^{tree}`])}/`;
}

async function git(dir: string, args: readonly string[], input?: string): Promise<string> {
  const output = await runGit(dir, args, input);
  if (!("reason" in output)) return output.stdout.toString().trimEnd();

  throw new ProvisoError(
    args[0] === "update-ref" || input !== undefined ? "PROOF_NOT_WRITTEN" : "PROOF_UNREADABLE",
    `git ${args[0]} failed: the repository at ${dir} ${output.reason}.`,
  );
}
