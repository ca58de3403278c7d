// Reads and validates the JSON that a coding agent gives a hook on standard input.

import { ProvisoError } from "../core/error.ts";
import { getOwn, isObject, parseJson } from "../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../core/json-depth.ts";
import { joinUnresolved } from "../gates/guard/commands.ts";
import type { AgentHost, HookEvent, ReportedCall } from "./hosts/host.ts";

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

export function parseHookEvent(input: string): HookEvent {
  const event = parseShallowJson(input);
  if (isObject(event)) return event;

  throw invalidInputError("is no JSON object");
}

export function parseToolCall(host: AgentHost, event: HookEvent): HookToolCall {
  const reported = host.readCall(event);
  const { tool } = reported;
  const input = readArguments(reported.input);
  if (typeof tool !== "string" || tool === "" || !input)
    throw invalidInputError("lacks tool_name or tool_input");

  const names = listNames(host, tool, reported);
  const cwd = asString(event.cwd) || undefined;

  if (names.includes("Bash")) {
    const command = readCommand(tool, input);
    const workdir = asString(reported.workdir);

    return { names, cwd: workdir ? resolvePath(cwd, workdir) : cwd, command, paths: [], texts: [command] };
  }

  const writes = names.includes("Write") || names.includes("Edit");
  const named = pathKeys.flatMap((key) => asString(input[key]) || []).slice(0, 1);
  const patched = writes && named.length === 0 ? listPatchedFiles(input) : [];
  const paths = [...named, ...patched.map(({ path }) => path)];
  if (writes && paths.length === 0) throw invalidInputError(`is a ${tool} call with no path`);

  // Agents differ in whether a path is absolute, so a pattern is tried on both forms.
  const texts =
    writes || names.includes("Read") ? paths.flatMap((path) => [path, resolvePath(cwd, path)]) : [];

  return {
    names: patched.some(({ isNew }) => isNew) ? [...names, "Write"] : names,
    cwd,
    command: undefined,
    paths,
    texts: texts.length > 0 ? texts : [...paths, JSON.stringify(input)],
  };
}

/** The argument that holds a file tool's path, under every agent's name for it. */
const pathKeys = ["file_path", "filePath", "notebook_path", "path"];

function listNames(host: AgentHost, tool: string, { mcp = [] }: ReportedCall): HookToolCall["names"] {
  const served = mcp.filter((parts) => parts.every(asString)).map((parts) => `mcp__${parts.join("__")}`);

  return [tool, ...(getOwn(host.tools, tool) ?? served)];
}

/** Arguments come as an object, as its JSON text, or as the bare text of a patch. */
function readArguments(input: unknown): HookEvent | undefined {
  if (typeof input !== "string") return isObject(input) ? input : undefined;

  const parsed = input.trimStart().startsWith("{") ? parseShallowJson(input) : undefined;
  return isObject(parsed) ? parsed : { input };
}

function readCommand(tool: string, input: HookEvent): string {
  // Claude Code's Monitor may watch a socket instead.
  const command = asString(input.command) ?? (tool === "Monitor" ? "" : undefined);
  if (command === undefined) throw invalidInputError(`is a ${tool} call with no command`);
  if (command.length > maxCommandLength) {
    throw new ProvisoError("HOOK_INPUT_INVALID", "The command is over 1 MiB. Put long text in a file.");
  }

  return command;
}

/** The files of a patch in the `*** Begin Patch` format, whichever argument holds it. */
function listPatchedFiles(input: HookEvent): { path: string; isNew: boolean }[] {
  const lines = Object.values(input).flatMap((value) => asString(value)?.split("\n") ?? []);

  return lines.flatMap((line) => {
    const [, verb, path] = /^\*\*\* (Add File|Update File|Delete File|Move to):(.+)/s.exec(line.trim()) ?? [];

    return path ? { path: path.trim(), isNew: verb === "Add File" || verb === "Move to" } : [];
  });
}

function resolvePath(cwd: string | undefined, path: string): string {
  return cwd === undefined ? path : joinUnresolved(cwd, path);
}

function parseShallowJson(text: string): unknown {
  if (isTooDeep(text)) throw invalidInputError(`is nested more than ${maxJsonDepth} levels deep`);

  return parseJson(text);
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
