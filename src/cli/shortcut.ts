import { parseArgs } from "node:util";
import { type ExitCode, exitCodes } from "./command.ts";
import type { Invocation } from "./invocation.ts";
import { renderAuthorization } from "./render/answers.ts";

const options = {
  C: { type: "string", short: "C" },
  json: { type: "boolean" },
  run: { type: "string" },
  rev: { type: "string" },
} as const;

/**
 * A hook calls `authorize` on every tool use, a script polls `status`, and loading commander costs half
 * as much as starting Node. So a well-formed call is answered without it. Help and every mistake give `null`.
 */
export function shortcut(call: Invocation, args: string[]): Promise<ExitCode> | null {
  if (args.length === 4 && args[0] === "-C" && args[1] && args[2] === "hook" && args[3] === "guard") {
    call.start = args[1];
    return import("./hooks.ts").then(({ answerGuard }) => answerGuard(call));
  }

  const parsed = args.includes("authorize") || args.includes("status") ? parse(args) : null;
  if (!parsed) return null;

  const { values, positionals } = parsed;
  const [name, operation, ...extra] = positionals;
  const isAuthorize = name === "authorize" && operation !== undefined && extra.length === 0;
  const isStatus = name === "status" && operation === undefined && values.rev === undefined;
  if (!isAuthorize && !isStatus) return null;

  call.json = values.json === true;
  call.start = values.C ?? ".";

  return isAuthorize ? answerAuthorize(call, values, operation) : answerStatus(call, values);
}

function parse(args: string[]) {
  // Commander refuses blank values, and knows no long form of -C.
  if (args.some((arg) => /^(--\w+=)?\s*$|^--C/.test(arg))) return null;

  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch {
    return null;
  }
}

export async function answerAuthorize(
  call: Invocation,
  { run, rev }: { readonly run?: string; readonly rev?: string },
  operation: string,
): Promise<ExitCode> {
  const desk = await call.desk();
  const view = await desk.authorize(operation, { run, rev });

  await call.show(view, renderAuthorization);
  return view.authorized ? exitCodes.succeeded : exitCodes.refused;
}

export async function answerStatus(call: Invocation, { run }: { readonly run?: string }): Promise<ExitCode> {
  const [{ renderStatus }, desk] = await Promise.all([import("./render/status.ts"), call.desk()]);

  await call.show(await desk.status({ run }), renderStatus);
  return exitCodes.succeeded;
}
