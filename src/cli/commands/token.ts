// `proviso token`: creates, lists and revokes the server's access tokens.
import { InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../../core/duration.ts";
import { ProvisoError } from "../../core/error.ts";
import type { Workspace } from "../../project/workspace.ts";
import { scopes, type TokenScope } from "../../service/service.ts";
import type { TokenOptions } from "../../service/tokens.ts";
import { type CommandDefinition, type CommandFamily, exitCodes } from "../command.ts";
import { parseNonEmpty } from "../flags.ts";
import type { Invocation } from "../invocation.ts";

type CreateFlags = Pick<TokenOptions, "name" | "tenant" | "actor"> & { scope?: TokenScope[]; for?: number };

export const maxLifetimeMs = 36_500 * 86_400_000;

const create: CommandDefinition<CreateFlags, [string | undefined]> = {
  name: "create",
  summary: "make a token, and print it this once",
  examples: [
    ["token create", "a worker's token with every scope"],
    ["token create alice --actor human --for 30d", "one that can decide human gates"],
    ["token create ci --scope verifier:run --scope cards:read", "one that can only verify"],
  ],
  declare: (command) =>
    command
      .argument("[name]", "who or what it is for, as journals will show it (default: its id)", parseNonEmpty)
      // Scripts use this spelling too. Help and the docs teach one.
      .addOption(new Option("--name <name>").argParser(parseNonEmpty).hideHelp())
      .option("--tenant <tenant>", "whose cards, evidence and runs it sees (default: default)", parseNonEmpty)
      .addOption(
        new Option("--actor <kind>", "what it acts as (default: worker)").choices([
          "human",
          "agent",
          "worker",
        ]),
      )
      .option("--scope <scope>", `${scopes.join(", ")}; repeat it for more (default: all)`, collectScopes)
      .option(
        "--for <duration>",
        "how long it lasts, such as 12h or 30d (default: until revoked)",
        parseLifetime,
      ),

  async execute(invocation, { name, tenant, actor, scope, for: lifetimeMs }, operand) {
    if (name && operand) throw new ProvisoError("USAGE", "Give the name once: as NAME or with --name.");

    const { createToken } = await import("../../service/tokens.ts");
    const { renderCreated } = await import("../render/tokens.ts");

    const options = { name: name ?? operand, tenant, actor, scopes: scope, lifetimeMs };
    const view = await createToken(await openServedProject(invocation), options);

    // Standard output is the token alone, for `$(proviso token create)`.
    await invocation.show(view, () => [view.token]);
    if (!invocation.json) await invocation.err.lines(renderCreated(view));

    return exitCodes.succeeded;
  },
};

const list: CommandDefinition<object, []> = {
  name: "list",
  summary: "list the tokens, without their secrets",
  examples: [["token list", "find a token's id"]],
  declare: (command) => command,

  async execute(invocation) {
    const { listTokens } = await import("../../service/tokens.ts");
    const { renderTokens } = await import("../render/tokens.ts");

    await invocation.show({ tokens: await listTokens(await openServedProject(invocation)) }, renderTokens);
    return exitCodes.succeeded;
  },
};

const revoke: CommandDefinition<object, [string]> = {
  name: "revoke",
  summary: "end a token at once, on a running server too",
  examples: [["token revoke ci", "revoke the token named ci"]],
  declare: (command) => command.argument("<token>", "its id or its name", parseNonEmpty),

  async execute(invocation, _flags, idOrName) {
    const { revokeToken } = await import("../../service/tokens.ts");
    const { renderRevoked } = await import("../render/tokens.ts");

    await invocation.show(await revokeToken(await openServedProject(invocation), idOrName), renderRevoked);
    return exitCodes.succeeded;
  },
};

export const token: CommandFamily = {
  name: "token",
  summary: "make, list and revoke the server's tokens",
  examples: [["token create alice --actor human", "let a person decide over HTTP"]],
  members: [create, list, revoke],
};

/** The project that `serve` would serve from here, which need not exist yet. */
async function openServedProject(invocation: Invocation): Promise<Workspace> {
  const { locateWorkflow } = await import("../../project/locate.ts");

  const ws = await invocation.open(locateWorkflow(invocation.path()).dir);
  if (invocation.server === undefined || (await ws.store())) return ws;

  throw new ProvisoError(
    "USAGE",
    `Tokens are kept in the server's own store, and ${ws.dir} has none. Run this in the folder that it serves, ` +
      "or unset PROVISO_SERVER.",
  );
}

function collectScopes(value: string, earlier: TokenScope[] = []): TokenScope[] {
  const given = value.split(",").map((name) => scopes.find((scope) => scope === name.trim()));
  if (given.includes(undefined)) throw new InvalidArgumentError(`The scopes are ${scopes.join(", ")}.`);

  return [...earlier, ...(given as TokenScope[])];
}

function parseLifetime(value: string): number {
  const ms = parseDuration(value);
  if (!ms || ms > maxLifetimeMs) throw new InvalidArgumentError("Give a duration such as 12h or 30d.");

  return ms;
}
