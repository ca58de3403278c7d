// Lists of the commands, routes, MCP tools and library methods, from the definitions that the product itself runs on.
import { Command } from "commander";
import * as z from "zod";
import type { CommandDefinition, CommandFamily } from "../../src/cli/command.ts";
import { listCommands } from "../../src/cli/commands/index.ts";
import { loadTools } from "../../src/mcp/tools.ts";
import { listOperationsAt, loadOperation, operations } from "../../src/project/operations.ts";
import { loadRoutes } from "../../src/server/routes/index.ts";
import { capitalize, code, formatSentence, formatTable } from "./markdown.ts";

export async function formatCommands(): Promise<string> {
  return Object.entries(await listCommands(() => true))
    .flatMap(([group, definitions]) => [
      `### ${group.replace(":", "")}`,
      ...definitions.flatMap((definition) => formatCommand(definition, "")),
    ])
    .join("\n\n");
}

function formatCommand(definition: CommandDefinition | CommandFamily, parent: string): string[] {
  const name = parent + definition.name;
  const members =
    "members" in definition ? definition.members.flatMap((each) => formatCommand(each, `${name} `)) : [];
  if (!("declare" in definition)) return members;

  const command = definition.declare(new Command());
  const help = command.createHelp();
  const operands = command.registeredArguments.map((operand) => {
    const term = (operand.argChoices?.join("|") ?? operand.name()) + (operand.variadic ? "..." : "");

    return { term: operand.required ? `<${term}>` : `[${term}]`, meaning: operand.description };
  });
  const options = command.options.filter((option) => !option.hidden);
  const flags = options
    .filter((option) => option.long !== "--run")
    .map((option) => ({
      term: option.flags,
      meaning: (option.mandatory ? "(required) " : "") + help.optionDescription(option),
    }));
  const shared = [flags.length < options.length && "`--run`", definition.remote && "`--server`"].filter(
    Boolean,
  );

  // An operand such as "<gate>: the gate" needs no line.
  const explained = operands.filter(({ term, meaning }) => meaning !== `the ${term.slice(1, -1)}`);
  const details = [...explained, ...flags].map(
    ({ term, meaning }) => `- ${code(term)}: ${formatSentence(meaning)}`,
  );
  const paragraphs = [
    `#### ${code([name, ...operands.map(({ term }) => term)].join(" "))}`,
    formatSentence(capitalize(definition.summary)) +
      (shared.length > 0 ? ` Takes ${shared.join(" and ")}.` : ""),
    details.join("\n"),
  ];

  return [...paragraphs.filter(Boolean), ...members];
}

export async function formatRoutes(): Promise<string> {
  const rows = (await loadRoutes()).map(({ method, path, scope, summary, query, body }) => [
    code(`${method} ${path}`),
    scope ? code(scope) : "any",
    [...listMembers(query, "?"), ...listMembers(body)].join(", "),
    formatSentence(summary),
  ]);

  return formatTable(["Route", "Scope", "Takes", "What it does"], rows);
}

export async function formatTools(): Promise<string> {
  const rows = (await loadTools()).map(({ name, input, description }) => [
    code(name),
    listMembers(input).join(", "),
    formatSentence(description),
  ]);

  return formatTable(["Tool", "Arguments", "What it does"], rows);
}

export async function formatMethods(): Promise<string> {
  const rows = listOperationsAt("library").map(async (name) => {
    const { operands = [], input } = await loadOperation(name);
    const { access, summary } = operations[name];
    const options = Object.keys(input.shape).filter((key) => !operands.includes(key));

    return [
      code(`${name}(${operands.join(", ")})`),
      [...options, ...(access === "decide" ? ["actor"] : [])].map(code).join(", "),
      formatSentence(summary),
    ];
  });

  return formatTable(["Method", "Options", "What it does"], await Promise.all(rows));
}

/** The members of an object's schema, with the required ones in bold. */
function listMembers(schema: z.ZodType | undefined, prefix = ""): string[] {
  if (!(schema instanceof z.ZodObject)) return [];

  return Object.entries(schema.shape).map(([key, member]) =>
    z.safeParse(member, undefined).success ? code(prefix + key) : `**${code(prefix + key)}**`,
  );
}
