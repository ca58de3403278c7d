import { ProvisoError } from "../core/error.ts";
import { isObject, parseJson } from "../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../core/json-depth.ts";

/** What Claude Code is about to do. */
export interface ToolCall {
  /** The tool's name, and also `Bash` if it runs a command. */
  readonly names: readonly [string, ...string[]];
  readonly cwd: string | undefined;
  readonly command: string | undefined;
  readonly path: string | undefined;
  /** Where a guard's `match` is looked for. */
  readonly text: string;
}

export const maxCommandLength = 2 ** 20;

/** An event holds all that a tool is about to write. */
export const largestEvent = 64 * 2 ** 20;

export async function inputFrom(stream: AsyncIterable<Buffer>): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;

  for await (const piece of stream) {
    size += piece.length;
    if (size > largestEvent)
      throw new ProvisoError("HOOK_INPUT_INVALID", "The hook's input is over 64 MiB. Do less in one call.");

    pieces.push(piece);
  }

  return new TextDecoder().decode(Buffer.concat(pieces));
}

/** Claude Code has more than one tool that runs a command, and a guard on one must hold for all. */
const shells = ["Bash", "Monitor", "PowerShell"];

export function eventOf(input: string): Record<string, unknown> {
  if (isTooDeep(input)) throw malformed(`is nested more than ${maxJsonDepth} levels deep`);

  const event: unknown = parseJson(input);
  if (isObject(event)) return event;

  throw malformed("is no JSON object");
}

export function toolCallOf(input: string): ToolCall {
  const { tool_name: tool, tool_input: given, cwd } = eventOf(input);
  if (typeof tool !== "string" || tool === "" || !isObject(given))
    throw malformed("lacks tool_name or tool_input");

  const command = textOf(given.command);
  if (tool === "Bash" && command === undefined) throw malformed("is a Bash call with no command");
  if ((command?.length ?? 0) > maxCommandLength) {
    throw new ProvisoError("HOOK_INPUT_INVALID", "The command is over 1 MiB. Put long text in a file.");
  }

  const path = textOf(given.file_path) ?? textOf(given.notebook_path);
  if (/^(Write|(Multi|Notebook)?Edit)$/.test(tool) && !path)
    throw malformed(`is a ${tool} call with no path`);

  const shell = shells.includes(tool) ? command : undefined;

  return {
    names: shell === undefined ? [tool] : [tool, "Bash"],
    cwd: textOf(cwd),
    command: shell,
    path: path ?? textOf(given.path),
    text: shell ?? path ?? JSON.stringify(given),
  };
}

export function malformed(fault: string): ProvisoError {
  return new ProvisoError(
    "HOOK_INPUT_INVALID",
    `The hook's input ${fault}. This command is for the hooks that \`proviso hook install\` adds.`,
  );
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
