import { parseArgs } from "node:util";
import type { ExitCode } from "./command.ts";
import type { Invocation } from "./invocation.ts";
import { answerVerify } from "./verify.ts";

const options = {
  input: { type: "string", multiple: true },
  dataset: { type: "string" },
  junit: { type: "string" },
  json: { type: "boolean" },
} as const;

/** Answers an everyday call of `verify` without loading commander. Other flags and every mistake give `null`. */
export function verifyShortcut(call: Invocation, args: string[]): Promise<ExitCode> | null {
  const parsed = parse(args);
  const [card, ...extra] = parsed?.positionals ?? [];
  if (!parsed || card === undefined || extra.length > 0) return null;

  const { input = [], dataset, junit, json } = parsed.values;
  const files = filesOf(input);
  if (!files) return null;

  call.json = json === true;
  return answerVerify(call, card, { files, dataset, junit });
}

function parse(args: string[]) {
  try {
    const parsed = parseArgs({ args, options, allowPositionals: true });

    return args.some((arg) => /^(--\w+=)?\s*$/.test(arg)) ? null : parsed;
  } catch {
    return null;
  }
}

function filesOf(inputs: readonly string[]): Record<string, string> | null {
  const files = new Map<string, string>();

  for (const input of inputs) {
    const [, slot, path] = /^([^=]+)=(.*)$/s.exec(input) ?? [];
    if (slot === undefined || !path?.trim() || files.has(slot)) return null;

    files.set(slot, path);
  }

  return Object.fromEntries(files);
}
