// `proviso context consent`: lists, grants and revokes consent to send queries off the machine.
import { Option } from "commander";
import { ProvisoError } from "../../core/error.ts";
import type { ReceiptsView } from "../../project/context/receipts.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { parseNonEmpty } from "../flags.ts";
import type { Invocation } from "../invocation.ts";

interface Flags {
  readonly revoke?: boolean;
  readonly scope?: string;
  readonly for?: string;
}

export const consent: CommandDefinition<Flags, [string | undefined]> = {
  name: "consent",
  summary: "let queries reach a provider that sends data off the machine, or revoke that",
  examples: [
    ["context consent", "list the receipts"],
    ["context consent wiki --for 30d", "consent to all that wiki declares, for 30 days"],
    ["context consent wiki --revoke", "withdraw it, also from runs that are under way"],
  ],
  declare: (command) =>
    command
      .argument("[provider]", "a provider of the workflow", parseNonEmpty)
      .option("--revoke", "withdraw consent")
      .option("--scope <scope>", "only this scope (default: all of the provider's)", parseNonEmpty)
      .addOption(
        new Option("--for <duration>", "let it lapse after this long, such as 8h or 30d").conflicts("revoke"),
      ),

  async execute(invocation, flags, provider) {
    const { renderReceipts } = await import("../render/consent.ts");
    const view = await (provider === undefined
      ? list(invocation, flags)
      : change(invocation, flags, provider));

    if (view) await invocation.show(view, renderReceipts);
    else await invocation.notes.lines(["No consent was recorded."]);

    return view ? exitCodes.succeeded : exitCodes.refused;
  },
};

async function list(invocation: Invocation, flags: Flags): Promise<ReceiptsView> {
  if (flags.revoke || flags.scope !== undefined || flags.for !== undefined) {
    throw new ProvisoError("USAGE", "Name the provider. See `proviso context consent --help`.");
  }

  const { listConsent } = await import("../../project/context/receipts.ts");

  return listConsent(await invocation.open());
}

async function change(
  invocation: Invocation,
  flags: Flags,
  provider: string,
): Promise<ReceiptsView | undefined> {
  const workspace = await invocation.open();

  if (flags.revoke) {
    const { revokeConsent } = await import("../../project/context/revoke.ts");
    return revokeConsent(workspace, provider, flags.scope);
  }

  const { grantConsent } = await import("../../project/context/consent.ts");
  const { renderTerms } = await import("../render/consent.ts");

  return grantConsent(workspace, provider, {
    scope: flags.scope,
    lasting: flags.for,

    async agrees(terms) {
      await invocation.notes.lines(renderTerms(terms));
      if (terms.scopes.length === 0 || !invocation.canPrompt()) return true;

      return (await import("../prompts.ts")).askYesOrNo(`Let queries reach ${provider}?`);
    },
  });
}
