import { ProvisoError } from "../../core/error.ts";
import type { ApplyView } from "../../service/apply/apply.ts";
import { type Definition, exitCodes } from "../command.ts";
import { filled } from "../flags.ts";
import type { Invocation } from "../invocation.ts";

export const apply: Definition<{ tenant?: string }, [string]> = {
  name: "apply",
  summary: "register cards, with all that they point to, for the server",
  examples: [
    ["apply cards", "register a folder in this project's store"],
    ["apply terms.yaml --server https://proviso.example.com", "register one card on a server"],
  ],
  remote: true,
  declare: (command) =>
    command
      .argument("<path>", "a card, or a folder of them", filled)
      .option(
        "--tenant <tenant>",
        "whose cards they are, in this project's store (default: default)",
        filled,
      ),

  async act(call, { tenant }, path) {
    await call.show(await applied(call, call.path(path), tenant), ({ cards }) =>
      cards.map(({ uid, kind, space, name, version }) => `${uid}  ${kind} ${space}/${name}@${version}`),
    );

    return exitCodes.succeeded;
  },
};

async function applied(call: Invocation, path: string, tenant: string | undefined): Promise<ApplyView> {
  const client = await call.client();

  if (!client) {
    const { locateWorkflow } = await import("../../project/locate.ts");
    const { applyHere } = await import("../../service/apply/local.ts");

    return applyHere(await call.open(locateWorkflow(call.path()).dir), path, call.path(), tenant);
  }

  if (tenant) throw new ProvisoError("USAGE", "On a server, the token fixes the tenant. Leave out --tenant.");

  const { applyCards } = await import("../../service/apply/apply.ts");
  const { destinationAt } = await import("../remote/destination.ts");

  return applyCards(path, call.path(), destinationAt(client));
}
