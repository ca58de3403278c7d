#!/usr/bin/env node
// The `proviso` command. A command parses its arguments, calls `project` or a server, and renders the view.
// It holds no rules, and never reads the store.
import { ProvisoError } from "../core/error.ts";
import { exitCodes } from "./command.ts";
import { reportFailure } from "./failure.ts";
import { honourNohup } from "./hangup.ts";
import { Invocation } from "./invocation.ts";
import { dispatch } from "./program.ts";

const invocation = new Invocation();

honourNohup();

process.on("uncaughtException", (error) => {
  void reportFailure(invocation, error).then((code) => process.exit(code));
});

// If the process ends before `main` settles, it must not exit 0.
process.exitCode = exitCodes.failed;

async function main(): Promise<number> {
  const code = await dispatch(invocation, process.argv.slice(2)).catch((error) =>
    reportFailure(invocation, error),
  );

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
