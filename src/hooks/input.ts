// Reads and validates the JSON that Claude Code gives a hook on standard input.

import { ProvisoError } from "../core/error.ts";
import { isObject, parseJson } from "../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../core/json-depth.ts";

/** The tool call that a coding agent is about to make, in the same form for every agent. */
export interface HookToolCall {
  /** The agent's own name for the tool, and then its common names. */
  readonly names: readonly [string, ...string[]];
  readonly cwd: string | undefined;
  readonly command: string | undefined;
  /** The files that the call names, which may be relative to `cwd`. A patch names several. */
  readonly paths: readonly string[];
  /** What a guard's `match` is tested against: the command, each path, or else the input as JSON. */
  readonly texts: readonly string[];
}

export const maxCommandLength = 2 ** 20;

/** Large, because the event of a Write call includes the file's whole content. */
export const maxEventBytes = 64 * 2 ** 20;

export async function readHookInput(stream: AsyncIterable<Buffer>): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;

  for await (const piece of stream) {
    size += piece.length;
    if (size > maxEventBytes)
      throw new ProvisoError("HOOK_INPUT_INVALID", "The hook's input is over 64 MiB. Do less in one call.");

    pieces.push(piece);
  }

  return new TextDecoder().decode(Buffer.concat(pieces));
}

/** The tools that run a command. A guard on `Bash` applies to all of them. */
const shellTools = ["Bash", "Monitor", "PowerShell"];

export function parseHookEvent(input: string): Record<string, unknown> {
  if (isTooDeep(input)) throw invalidInputError(`is nested more than ${maxJsonDepth} levels deep`);

  const event: unknown = parseJson(input);
  if (isObject(event)) return event;

  throw invalidInputError("is no JSON object");
}

export function parseToolCall(input: string): HookToolCall {
  const { tool_name: tool, tool_input: toolInput, cwd } = parseHookEvent(input);
  if (typeof tool !== "string" || tool === "" || !isObject(toolInput))
    throw invalidInputError("lacks tool_name or tool_input");

  const command = asString(toolInput.command);
  if (tool === "Bash" && command === undefined) throw invalidInputError("is a Bash call with no command");
  if ((command?.length ?? 0) > maxCommandLength) {
    throw new ProvisoError("HOOK_INPUT_INVALID", "The command is over 1 MiB. Put long text in a file.");
  }

  const path = asString(toolInput.file_path) ?? asString(toolInput.notebook_path);
  if (/^(Write|(Multi|Notebook)?Edit)$/.test(tool) && !path)
    throw invalidInputError(`is a ${tool} call with no path`);

  const shell = shellTools.includes(tool) ? command : undefined;

  return {
    names: shell === undefined ? [tool] : [tool, "Bash"],
    cwd: asString(cwd),
    command: shell,
    paths: [path ?? asString(toolInput.path) ?? []].flat(),
    texts: [shell ?? path ?? JSON.stringify(toolInput)],
  };
}

export function invalidInputError(fault: string): ProvisoError {
  return new ProvisoError(
    "HOOK_INPUT_INVALID",
    `The hook's input ${fault}. This command is for the hooks that \`proviso hook install\` adds.`,
  );
}

function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
