// Makes a command for each operation whose row asks for one: operands and flags from its input schema.
import type { Command } from "commander";
import type { AnyInput, Operation } from "../../project/operations/define.ts";
import { parseInput } from "../../project/operations/parse-input.ts";
import {
  listOperationsAt,
  loadOperation,
  type OperationName,
  type OperationRow,
  operations,
} from "../../project/operations.ts";
import { type CommandDefinition, exitCodes } from "../command.ts";
import { parseNonEmpty } from "../flags.ts";
import { escapeForTerminal } from "../terminal/escape.ts";

/** Only the operations that `isWanted` picks are loaded. The others get just the name and summary that the help lists. */
export async function generateCommands(
  isWanted: (name: string) => boolean,
): Promise<Record<"reading" | "acting", CommandDefinition[]>> {
  const commands = { reading: [] as CommandDefinition[], acting: [] as CommandDefinition[] };

  for (const name of listOperationsAt("cli")) {
    const { access }: OperationRow = operations[name];
    const operation = isWanted(toKebabCase(name)) ? await loadOperation(name) : undefined;

    commands[access === "read" ? "reading" : "acting"].push(generateCommand(name, operation));
  }

  return commands;
}

function generateCommand(name: OperationName, loaded: Operation | undefined): CommandDefinition {
  const summary = operations[name].summary.replace(/^./, (letter) => letter.toLowerCase());
  const usage = [toKebabCase(name), ...(loaded?.operands ?? []).map((operand) => operand.toUpperCase())];

  return {
    name: toKebabCase(name),
    summary,
    examples: [[usage.join(" "), summary]],
    ...((!loaded || loaded.route) && { remote: true }),
    declare: (command) => (loaded ? declareInput(command, loaded) : command),

    async execute(invocation, flags, ...operands) {
      const operation = await loadOperation(name);
      const input = parseInput(operation, collectInput(operation, flags as AnyInput, operands));
      const view = await (await invocation.runs()).call(name, input as never);

      if (operation.format)
        await invocation.show(view, () => operation.format?.(view).map(escapeForTerminal) ?? []);
      else await invocation.out.json(view);

      return exitCodes.succeeded;
    },
  };
}

function declareInput(command: Command, { input, operands = [] }: Operation): Command {
  for (const name of operands) command.argument(`<${name}>`, input.shape[name].description);

  for (const [name, schema] of Object.entries(input.shape)) {
    if (operands.includes(name)) continue;

    command.option(
      `--${toKebabCase(name)} <${name === "run" ? "id" : "value"}>`,
      schema.description ?? "",
      parseNonEmpty,
    );
  }

  return command;
}

function collectInput(
  { input, operands = [] }: Operation,
  flags: AnyInput,
  given: readonly unknown[],
): AnyInput {
  const members = Object.keys(input.shape).map((name) => [
    name,
    operands.includes(name) ? given[operands.indexOf(name)] : flags[toCamelCase(name)],
  ]);

  return Object.fromEntries(members);
}

function toKebabCase(name: string): string {
  return name.replace(/_|(?=[A-Z])/g, "-").toLowerCase();
}

/** As commander names the value of a flag. */
function toCamelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
