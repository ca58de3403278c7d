// `proviso redact`: removes stored files and logs.
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createCommentFlag, createRunFlag, parseNonEmpty, type RunFlag } from "../flags.ts";

type Flags = RunFlag & { log?: string[]; sensitive?: boolean; comment?: string; dryRun?: boolean };

const isDigest = (target: string): boolean => target.startsWith("sha256:");

const collectValue = (value: string, earlier: string[] = []): string[] => [...earlier, parseNonEmpty(value)];

export const redact: CommandDefinition<Flags, [string[]]> = {
  name: "redact",
  summary: "remove stored copies of files, or logs, for good",
  examples: [
    ["redact config/keys.json", "remove every stored version of a file"],
    ["redact --log deploy", "remove what a step printed"],
    ["redact --sensitive --dry-run", "see what is stored that may hold a secret"],
  ],
  declare: (command) =>
    command
      .argument("[target...]", "a file, a folder, or a digest such as sha256:…", collectValue)
      .option("--log <step>", "the logs, transcripts and results of this step", collectValue)
      .option("--sensitive", "all that is outside the project, is named like a credential or holds a secret")
      .option("--dry-run", "list, and remove nothing")
      .addOption(createCommentFlag())
      .addOption(createRunFlag("only what this run names (default: every run)")),

  async execute(invocation, { run, log, sensitive, comment, dryRun }, targets = []) {
    const { redact } = await import("../../project/admin/redact/redact.ts");
    const { renderRedaction } = await import("../render/records.ts");

    const digests = targets.filter(isDigest);
    const paths = targets.filter((target) => !isDigest(target)).map((path) => invocation.path(path));
    const view = await redact(await invocation.open(), {
      paths,
      digests,
      logs: log,
      sensitive,
      run,
      comment,
      dryRun,
    });

    await invocation.show(view, renderRedaction);
    return exitCodes.succeeded;
  },
};
