import { readFileSync } from "node:fs";
import { Command } from "commander";
import { describe, expect, test } from "vitest";
import { exitCodes } from "../../src/cli/command.ts";
import { listCommands } from "../../src/cli/commands/index.ts";
import { kinds } from "../../src/core/error.ts";
import { loadTools } from "../../src/mcp/tools.ts";
import { loadRoutes } from "../../src/server/routes/index.ts";
import { keysOfSchema, membersOfTypes } from "./members.ts";

// These files list what users' programs rely on. A line may be added (`npx vitest run test/surface -u`).
// Once released, none may change or go.
const pinned = (name, lines) =>
  expect(`${[...new Set(lines)].sort().join("\n")}\n`).toMatchFileSnapshot(`${name}.txt`);

const groups = await listCommands(() => true);
const routes = await loadRoutes();
const tools = await loadTools();

const keysOf = (schema) => Object.keys(schema?.shape ?? {});

function linesOfCommand(definition, parent = "proviso") {
  const name = `${parent} ${definition.name}`;
  const command = definition.declare?.(new Command()) ?? new Command();
  const withChoices = (text, { argChoices }) => [`${name} ${text}`, ...(argChoices ?? [])].join(" ");

  return [
    name,
    ...command.registeredArguments.map((each, n) =>
      withChoices(`#${n + 1} ${each.required ? `<${each.name()}>` : `[${each.name()}]`}`, each),
    ),
    ...command.options.map((each) => withChoices(each.flags, each)),
    ...(definition.remote ? [`${name} --server <url>`] : []),
    ...(definition.members ?? []).flatMap((member) => linesOfCommand(member, name)),
  ];
}

describe("what must keep working is pinned:", () => {
  test("commands, operands and flags", () =>
    pinned(
      "commands",
      Object.values(groups)
        .flat()
        .flatMap((each) => linesOfCommand(each)),
    ));

  test("exit codes and error codes", () =>
    pinned(
      "codes",
      Object.entries(kinds).map(([code, kind]) => `${code} ${exitCodes[kind]}`),
    ));

  test("routes, with their scopes and the members that they take", () =>
    pinned(
      "routes",
      routes.flatMap(({ method, path, scope, body, query }) =>
        [
          scope ?? "any token",
          ...keysOf(body).map((key) => `.${key}`),
          ...keysOf(query).map((key) => `?${key}`),
        ].map((detail) => `${path} ${method} ${detail}`),
      ),
    ));

  test("MCP tools", () =>
    pinned(
      "tools",
      tools.flatMap(({ name, input }) => [name, ...keysOf(input).map((key) => `${name}.${key}`)]),
    ));

  test.each(["workflow", "card"])("the keys of a %s", (kind) => {
    const schema = JSON.parse(
      readFileSync(new URL(`../../schema/${kind}.schema.json`, import.meta.url), "utf8"),
    );

    return pinned(`${kind}-keys`, keysOfSchema(schema));
  });

  test("the library's exports, and the members of all JSON", async () => {
    const { library, views } = membersOfTypes();

    await pinned("library", library);
    await pinned("json", views);
  });
});
