// Builds the commander program from the command definitions, and runs the command that was typed.

import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { ProvisoError } from "../core/error.ts";
import { type CommandDefinition, type CommandFamily, type ExitCode, exitCodes } from "./command.ts";
import { listCommands } from "./commands/index.ts";
import { parseNonEmpty } from "./flags.ts";
import type { Invocation } from "./invocation.ts";
import { createHelpStyles, renderExamples, renderOverview } from "./render/help.ts";

interface GlobalFlags {
  readonly C?: string;
  readonly json?: boolean;
  readonly server?: string;
}

/** What commander wrote for each stream. */
interface Printed {
  readonly out: string;
  readonly err: string;
}

/** Parses the arguments and performs the command that they name. */
export async function dispatch(invocation: Invocation, args: readonly string[]): Promise<ExitCode> {
  let code: ExitCode = exitCodes.failed;
  const printed = { out: "", err: "" };

  // Arguments that do not parse still get their error as JSON.
  invocation.json = args.includes("--json");

  const program = createProgram(invocation, (stream, text) => {
    printed[stream] += text;
  });

  const add = (parent: Command, definition: CommandDefinition | CommandFamily): Command => {
    const command = declareCommand(parent, definition, invocation);

    if ("members" in definition) for (const member of definition.members) add(command, member);
    if (!("execute" in definition)) return command;

    return command.action(async () => {
      code = await runCommand(invocation, definition, command);
    });
  };

  const groups = await listCommands((name) => args.includes(name));

  for (const [group, definitions] of Object.entries(groups)) {
    for (const definition of definitions) add(program, definition).helpGroup(group);
  }

  try {
    await program.parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;

    return handleCommanderExit(invocation, error, printed, program);
  }
}

function createProgram(
  invocation: Invocation,
  print: (stream: keyof Printed, text: string) => void,
): Command {
  const program = new Command("proviso")
    .description(`${manifest.description}.`)
    .version(manifest.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "show help")
    .commandsGroup("Help:")
    .helpCommand("help [command]", "show a command's flags, with examples")
    // Otherwise a comment such as `-m "-Cleaner"` would be read as a global flag.
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp(createHelpStyles(invocation.out))
    .configureOutput({
      writeOut: (text) => print("out", text),
      writeErr: (text) => print("err", text),
      getOutHasColors: () => !invocation.json,
      getErrHasColors: () => false,
    })
    .addHelpText("after", () => renderOverview(invocation.out));

  return withGlobalFlags(program, true);
}

function declareCommand(
  parent: Command,
  definition: CommandDefinition | CommandFamily,
  invocation: Invocation,
): Command {
  const command = parent.command(definition.name).description(definition.summary);

  if ("declare" in definition) definition.declare(command);

  return withGlobalFlags(command, "remote" in definition).addHelpText("after", () =>
    renderExamples(definition.examples, invocation.out),
  );
}

function withGlobalFlags(command: Command, remote: boolean): Command {
  const server = new Option("--server <url>", "act on this server, with the token in PROVISO_TOKEN");

  return command
    .addOption(server.argParser(parseNonEmpty).hideHelp(!remote))
    .option("-C <dir>", "act as if started in this folder", parseNonEmpty)
    .option("--json", "print one JSON document, and all else on standard error");
}

function runCommand(
  invocation: Invocation,
  definition: CommandDefinition,
  command: Command,
): Promise<ExitCode> {
  const flags = { ...command.optsWithGlobals<GlobalFlags>(), ...command.opts<GlobalFlags>() };

  invocation.json = flags.json === true;
  invocation.startDir = flags.C ?? ".";
  invocation.server = flags.server ?? invocation.server;
  if (!definition.remote) refuseServer(invocation, command, flags);

  return definition.execute(invocation, flags, ...command.processedArgs, command);
}

/** PROVISO_SERVER says where the runs are, so it stops only a command that would act on a run here. */
function refuseServer(invocation: Invocation, command: Command, { server }: GlobalFlags): void {
  const actsOnRun = command.options.some(({ long }) => long === "--run");
  if (server === undefined && !(actsOnRun && invocation.server !== undefined)) return;

  throw new ProvisoError(
    "USAGE",
    `${command.name()} works only on the project in this folder. Run it on the server's machine, ` +
      `or ${server === undefined ? "unset PROVISO_SERVER" : "leave out --server"}.`,
  );
}

/** Commander throws for help and the version as well as for bad usage. */
async function handleCommanderExit(
  invocation: Invocation,
  stop: CommanderError,
  { out, err }: Printed,
  program: Command,
): Promise<ExitCode> {
  // For `help`, commander takes its exit code from the process, which holds a failure until the command ends.
  if (stop.exitCode === 0 || (stop.code === "commander.help" && err === "")) {
    const member = stop.code === "commander.version" ? "version" : "help";

    await invocation.show({ [member]: out.trimEnd() }, () => [out.trimEnd()]);
    return exitCodes.succeeded;
  }

  const help = `${formatCommandPath(program)} --help`;

  if (stop.code === "commander.help") {
    if (!invocation.json) await invocation.err.write(`${err}\n`);

    throw new ProvisoError("USAGE", `Name one of the commands that \`${help}\` lists.`);
  }

  throw new ProvisoError("USAGE", `${formatUsageError(stop.message)} See \`${help}\`.`);
}

/** The command as far as it was recognized, such as "proviso context query". */
function formatCommandPath(command: Command): string {
  const named = command.commands.find((member) => member.name() === command.args[0]);

  return named ? `${command.name()} ${formatCommandPath(named)}` : command.name();
}

function formatUsageError(message: string): string {
  const text = message.replace(/^error: /, "").replace(/\n\((Did you mean .*)\)$/, ". $1");

  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}
