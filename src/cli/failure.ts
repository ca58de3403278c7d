import { kindOf, messageOf, ProvisoError } from "../core/error.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import type { Invocation } from "./invocation.ts";
import { renderError } from "./render/error.ts";
import { visible } from "./terminal/inert.ts";

export async function reportFailure(call: Invocation, thrown: unknown): Promise<ExitCode> {
  const error = thrown instanceof ProvisoError ? thrown : unexpected(thrown);
  const { code, message, problems } = error;

  // Once a document has begun, a second one would only garble it.
  const asJson = call.json && !call.out.used;

  if (asJson) await call.out.json({ error: { code, message, ...(problems.length > 0 && { problems }) } });
  else await call.err.lines(renderError(error, call.err));

  if (process.env.PROVISO_DEBUG && thrown instanceof Error) {
    await call.err.lines((thrown.stack ?? "").split("\n").map((line) => `│ ${visible(line)}`));
  }

  return exitCodes[kindOf(code)];
}

function unexpected(thrown: unknown): ProvisoError {
  return new ProvisoError(
    "INTERNAL",
    `Something unexpected happened: ${messageOf(thrown)}. Set PROVISO_DEBUG=1 to see where, and please report it.`,
  );
}
