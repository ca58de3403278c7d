// `proviso approve-rewrite`: a person's answer to a refused force-push or deletion.
import { type CommandDefinition, exitCodes } from "../command.ts";
import { createCommentFlag } from "../flags.ts";

export const approveRewrite: CommandDefinition<
  { reject?: boolean; yes?: boolean; comment?: string },
  [string]
> = {
  name: "approve-rewrite",
  summary: "allow one refused force-push, or the deletion of a branch or tag",
  remote: true,
  examples: [["approve-rewrite 3f9c1d7a52b0e846", "see which commits it drops, then confirm"]],
  declare: (command) =>
    command
      .argument("<id>", "the id that the refusal printed")
      .option("--reject", "refuse it, or take an approval back")
      .option("-y, --yes", "do not ask first")
      .addOption(createCommentFlag()),

  async execute(invocation, { reject, yes, comment }, id) {
    const { renderRewrite, renderRewriteDecision } = await import("../render/rewrite.ts");
    const runs = await invocation.runs();

    if (!reject && !yes && invocation.canPrompt()) {
      const { askYesOrNo } = await import("../prompts.ts");

      await invocation.out.lines(renderRewrite(await runs.call("rewrite", { id })));
      if (!(await askYesOrNo("Allow this push?"))) return exitCodes.refused;
    }

    const view = await runs.call("decideRewrite", {
      id,
      decision: reject ? "rejected" : "approved",
      comment,
    });

    await invocation.show(view, renderRewriteDecision);
    return exitCodes.succeeded;
  },
};
