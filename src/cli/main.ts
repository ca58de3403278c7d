#!/usr/bin/env node
// The `proviso` command. A command parses its arguments, calls `project` or a server, and renders the view.
// It holds no rules, and never reads the store.
import { ProvisoError } from "../core/error.ts";
import { agentHostNames } from "../hooks/hosts/host.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { reportFailure } from "./failure.ts";
import { honourNohup } from "./hangup.ts";
import { Invocation } from "./invocation.ts";

const invocation = new Invocation();

honourNohup();

process.on("uncaughtException", (error) => {
  void reportFailure(invocation, error).then((code) => process.exit(code));
});

// If the process ends before `main` settles, it must not exit 0.
process.exitCode = exitCodes.failed;

/** An agent waits for the guard before each tool call, so the installed form of that skips loading every command. */
async function runCommand(args: readonly string[]): Promise<ExitCode> {
  const [flag, dir, ...rest] = args;
  const words = rest.join("\0");
  const host = agentHostNames.find((name) => words === `hook\0guard\0--host\0${name}`);

  if (flag === "-C" && dir && (host || words === "hook\0guard")) {
    invocation.startDir = dir;
    return (await import("./hooks.ts")).runGuardHook(invocation, { host });
  }

  return (await import("./program.ts")).dispatch(invocation, args);
}

async function main(): Promise<number> {
  const code = await runCommand(process.argv.slice(2)).catch((error) => reportFailure(invocation, error));

  // What the command reported is already durable, so an error while closing does not change the exit code.
  await invocation.close().catch((error) => reportFailure(invocation, error));
  await invocation.out.flushed();

  if (!invocation.out.writeError) return code;

  const lost = new ProvisoError(
    "OUTPUT_FAILED",
    `The output is incomplete: ${invocation.out.writeError.message}.`,
  );
  const failed = await reportFailure(invocation, lost);
  return code || failed;
}

void main().then((code) => {
  process.exitCode = code;
});
