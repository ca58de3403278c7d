import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { ProvisoError } from "../core/error.ts";
import { type Definition, type ExitCode, exitCodes, type Family } from "./command.ts";
import { listCommands } from "./commands/index.ts";
import { filled } from "./flags.ts";
import type { Invocation } from "./invocation.ts";
import { helpStyles, renderExamples, renderOverview } from "./render/help.ts";

interface GlobalFlags {
  readonly C?: string;
  readonly json?: boolean;
  readonly server?: string;
}

/** Parses the arguments and performs the command that they name. */
export async function dispatch(call: Invocation, args: readonly string[]): Promise<ExitCode> {
  let code: ExitCode = exitCodes.failed;
  let printed = "";

  // Arguments that do not parse still get their error as JSON.
  call.json = args.includes("--json");

  const program = createProgram(call, (text) => {
    printed += text;
  });

  const add = (parent: Command, definition: Definition | Family): Command => {
    const command = declare(parent, definition, call);

    if ("members" in definition) for (const member of definition.members) add(command, member);
    if (!("act" in definition)) return command;

    return command.action(async () => {
      code = await perform(call, definition, command);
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

    return stopEarly(call, error, printed, program);
  }
}

function createProgram(call: Invocation, print: (text: string) => void): Command {
  const program = new Command("proviso")
    .description(`${manifest.description}.`)
    .version(manifest.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "show help")
    .commandsGroup("Help:")
    .helpCommand("help [command]", "show a command's flags, with examples")
    // Otherwise a comment such as `-m "-Cleaner"` would be read as a global flag.
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp(helpStyles(call.out))
    .configureOutput({
      writeOut: print,
      writeErr: print,
      getOutHasColors: () => !call.json,
      getErrHasColors: () => false,
    })
    .addHelpText("after", () => renderOverview(call.out));

  return withGlobalFlags(program, true);
}

function declare(parent: Command, definition: Definition | Family, call: Invocation): Command {
  const command = parent.command(definition.name).description(definition.summary);

  if ("declare" in definition) definition.declare(command);

  return withGlobalFlags(command, "remote" in definition).addHelpText("after", () =>
    renderExamples(definition.examples, call.out),
  );
}

function withGlobalFlags(command: Command, remote: boolean): Command {
  const server = new Option("--server <url>", "act on this server, with the token in PROVISO_TOKEN");

  return command
    .addOption(server.argParser(filled).hideHelp(!remote))
    .option("-C <dir>", "act as if started in this folder", filled)
    .option("--json", "print one JSON document, and all else on standard error");
}

function perform(call: Invocation, definition: Definition, command: Command): Promise<ExitCode> {
  const flags = { ...command.optsWithGlobals<GlobalFlags>(), ...command.opts<GlobalFlags>() };

  call.json = flags.json === true;
  call.start = flags.C ?? ".";
  call.server = flags.server ?? call.server;
  if (!definition.remote) refuseServer(call, command, flags);

  return definition.act(call, flags, ...command.processedArgs, command);
}

/** PROVISO_SERVER says where the runs are, so it stops only a command that would act on a run here. */
function refuseServer(call: Invocation, command: Command, { server }: GlobalFlags): void {
  const actsOnRun = command.options.some(({ long }) => long === "--run");
  if (server === undefined && !(actsOnRun && call.server !== undefined)) return;

  throw new ProvisoError(
    "USAGE",
    `${command.name()} works only on the project in this folder. Run it on the server's machine, ` +
      `or ${server === undefined ? "unset PROVISO_SERVER" : "leave out --server"}.`,
  );
}

/** Commander throws for help and the version as well as for bad usage. */
async function stopEarly(
  call: Invocation,
  stop: CommanderError,
  printed: string,
  program: Command,
): Promise<ExitCode> {
  if (stop.exitCode === 0) {
    const member = stop.code === "commander.version" ? "version" : "help";

    await call.show({ [member]: printed.trimEnd() }, () => [printed.trimEnd()]);
    return exitCodes.succeeded;
  }

  const help = `${typedPath(program)} --help`;

  if (stop.code === "commander.help") {
    if (!call.json) await call.err.write(`${printed}\n`);

    throw new ProvisoError("USAGE", `Name one of the commands that \`${help}\` lists.`);
  }

  throw new ProvisoError("USAGE", `${asSentences(stop.message)} See \`${help}\`.`);
}

/** The command as far as it was recognized, such as "proviso context query". */
function typedPath(command: Command): string {
  const named = command.commands.find((member) => member.name() === command.args[0]);

  return named ? `${command.name()} ${typedPath(named)}` : command.name();
}

function asSentences(message: string): string {
  const text = message.replace(/^error: /, "").replace(/\n\((Did you mean .*)\)$/, ". $1");

  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}
