// `proviso apply`: registers cards, in the local store or on a server.
import { ProvisoError } from "../../core/error.ts";
import type { ApplyView } from "../../service/apply/apply.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { parseNonEmpty } from "../flags.ts";
import type { Invocation } from "../invocation.ts";

export const apply: CommandDefinition<{ tenant?: string }, [string]> = {
  name: "apply",
  summary: "register cards, with all that they point to, for the server",
  examples: [
    ["apply cards", "register a folder in this project's store"],
    ["apply terms.yaml --server https://proviso.example.com", "register one card on a server"],
  ],
  remote: true,
  declare: (command) =>
    command
      .argument("<path>", "a card, or a folder of them", parseNonEmpty)
      .option(
        "--tenant <tenant>",
        "whose cards they are, in this project's store (default: default)",
        parseNonEmpty,
      ),

  async execute(invocation, { tenant }, path) {
    await invocation.show(
      await applyLocallyOrRemotely(invocation, invocation.path(path), tenant),
      ({ cards }) =>
        cards.map(({ uid, kind, space, name, version }) => `${uid}  ${kind} ${space}/${name}@${version}`),
    );

    return exitCodes.succeeded;
  },
};

async function applyLocallyOrRemotely(
  invocation: Invocation,
  path: string,
  tenant: string | undefined,
): Promise<ApplyView> {
  const client = await invocation.client();

  if (!client) {
    const { locateWorkflow } = await import("../../project/locate.ts");
    const { applyLocally: applyHere } = await import("../../service/apply/local.ts");

    return applyHere(
      await invocation.open(locateWorkflow(invocation.path()).dir),
      path,
      invocation.path(),
      tenant,
    );
  }

  if (tenant) throw new ProvisoError("USAGE", "On a server, the token fixes the tenant. Leave out --tenant.");

  const { applyCards } = await import("../../service/apply/apply.ts");
  const { createRemoteDestination } = await import("../remote/destination.ts");

  return applyCards(path, invocation.path(), createRemoteDestination(client));
}
