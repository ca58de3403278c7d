#!/usr/bin/env node
import { ProvisoError } from "../core/error.ts";
import { exitCodes } from "./command.ts";
import { reportFailure } from "./failure.ts";
import { honourNohup } from "./hangup.ts";
import { Invocation } from "./invocation.ts";
import { dispatch } from "./program.ts";

const call = new Invocation();

honourNohup();

process.on("uncaughtException", (error) => {
  void reportFailure(call, error).then((code) => process.exit(code));
});

// Should the work ever be dropped half-way, the exit code must not say yes.
process.exitCode = exitCodes.failed;

async function main(): Promise<number> {
  const code = await dispatch(call, process.argv.slice(2)).catch((error) => reportFailure(call, error));

  // All that the answer reports is durable by now, so a fault in closing leaves the exit code alone.
  await call.close().catch((error) => reportFailure(call, error));
  await call.out.flushed();

  if (!call.out.fault) return code;

  const lost = new ProvisoError("OUTPUT_FAILED", `The output is incomplete: ${call.out.fault.message}.`);
  const failed = await reportFailure(call, lost);
  return code || failed;
}

void main().then((code) => {
  process.exitCode = code;
});
