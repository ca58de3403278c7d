// The commands that write and check a signed proof: `prove` and `check-proof`.
import { resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createRunFlag, parseNonEmpty, type RunFlag } from "../flags.ts";

export const prove: CommandDefinition<RunFlag & { key: string; output?: string }, [string]> = {
  name: "prove",
  summary: "write a signed proof that an operation is authorized",
  examples: [
    ["prove deploy --key ci_key -o proof.json", "for another machine to check"],
    ["prove push --key ci_key", "keep a proof of HEAD in a git ref"],
  ],
  declare: (command) =>
    command
      .argument("<operation>", "an operation that rests on a gate with approvers")
      .requiredOption("--key <file>", "the SSH key that signs the proof", parseNonEmpty)
      .option(
        "-o, --output <file>",
        "where the proof goes (default: a git ref, for the commit HEAD)",
        parseNonEmpty,
      )
      .addOption(createRunFlag()),

  async execute(invocation, { run, key, output }, operation) {
    const { prove } = await import("../../project/commands/prove.ts");
    const { renderProved } = await import("../render/proof.ts");

    const options = { run, key: invocation.path(key), output: output && invocation.path(output) };
    await invocation.show(await prove(await invocation.open(), operation, options), renderProved);

    return exitCodes.succeeded;
  },
};

interface CheckProofFlags {
  readonly signers: string;
  readonly plan?: string;
  readonly operation?: string;
  readonly rev?: string;
  readonly base?: string;
}

export const checkProof: CommandDefinition<CheckProofFlags, [string | undefined]> = {
  name: "check-proof",
  summary: "check a proof, and the files here against it, offline",
  examples: [
    ["check-proof proof.json --signers team -C site", "exit 0 if the files in site were approved"],
    ["check-proof --rev HEAD --signers team", "find this commit's proof in git's refs"],
  ],
  declare: (command) =>
    command
      .argument("[file]", "a proof (default: those in git's refs for --rev)", parseNonEmpty)
      .requiredOption("--signers <file>", "an allowed_signers file: the only keys to trust", parseNonEmpty)
      .option("--plan <digest>", "refuse any plan but this one", parseNonEmpty)
      .option("--operation <operation>", "refuse a proof of any other operation", parseNonEmpty)
      .option("--rev <commit>", "check this commit's files, not those on disk", parseNonEmpty)
      .option("--base <ref>", "the branch that --rev will join, for exclude_authors", parseNonEmpty),

  async execute(invocation, { signers, plan, operation, rev, base }, file) {
    if (rev === undefined && (file === undefined || base !== undefined))
      throw new ProvisoError("USAGE", "Name a proof's file, or a commit with --rev. --base needs --rev.");

    const { checkProof } = await import("../../project/queries/check-proof.ts");
    const { renderProof } = await import("../render/proof.ts");

    // Not relative to -C: the folder that is being judged must not supply its own signers.
    const options = { signers: resolve(signers), plan, operation, rev, base, dir: invocation.path() };
    const view = await checkProof(file && resolve(file), options);

    await invocation.show(view, renderProof);
    return view.valid ? exitCodes.succeeded : exitCodes.refused;
  },
};
