// The `fs.list`, `fs.read` and `fs.search` tools, which let a card's agent read its workspace.

import { posix } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Fallible } from "../../core/result.ts";
import type { WorkspaceReader } from "./reader.ts";
import { type AgentTool, buildParameters, takePage } from "./tool.ts";
import { type AgentWorkspace, listFiles } from "./workspace.ts";

const path = { type: "string", maxLength: 4096 };
const start = { type: "integer", minimum: 0, description: "The `next` of the page before." };

export const maxMatches = 100;
const maxUnreadable = 10;
const context = 160;

export function createListTool(workspace: AgentWorkspace): AgentTool {
  return {
    description: "Lists the files below a path, such as /inputs, with their sizes and source slots.",
    parameters: buildParameters({ path, start }, ["path"]),

    async run(args) {
      const root = posix.resolve("/", String(args.path));
      const files = [...listFiles(workspace)]
        .filter(([path]) => root === "/" || path === root || path.startsWith(`${root}/`))
        .map(([path, { bytes, sources }]) => ({ path, size_bytes: bytes.length, sources }));
      if (files.length === 0 && root !== "/work") return rejectPath(root);

      const { page, next } = takePage(files, Number(args.start ?? 0), {});
      return { value: { files: page, next } };
    },
  };
}

export function createReadTool(workspace: AgentWorkspace, read: WorkspaceReader): AgentTool {
  return {
    description:
      "Reads a file as units of text, each with its locator. If `next` is not null, there is more: " +
      "call again with it as `start`.",
    parameters: buildParameters({ path, start }, ["path"]),

    async run(args) {
      const path = posix.resolve("/", String(args.path));
      const file = listFiles(workspace).get(path);
      if (file === undefined) return rejectPath(path);

      const units = await read(file);
      if ("fault" in units) return { fault: `${path} cannot be read: ${units.fault}` };

      const from = Number(args.start ?? 0);
      if (from > 0 && from >= units.value.length) {
        return { fault: `${path} has ${units.value.length} units, counted from 0.` };
      }

      const about = { path, sources: file.sources };
      const { page, next } = takePage(units.value, from, about);
      return { value: { ...about, units: page, next } };
    },
  };
}

export function createSearchTool(
  workspace: AgentWorkspace,
  read: WorkspaceReader,
  signal: AbortSignal,
): AgentTool {
  return {
    description:
      "Finds literal text in all files, whatever its case. A match's `start` is where fs_read shows it.",
    parameters: buildParameters({ query: { type: "string", maxLength: 200 } }, ["query"]),

    async run(args) {
      const words = String(args.query).trim();
      if (words === "") return { fault: "The query is empty." };

      // Any whitespace matches a space, because a phrase may be broken across lines.
      const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+"), "iu");
      const matches: object[] = [];
      const unreadable: string[] = [];

      for (const [path, file] of listFiles(workspace)) {
        await nextTurn();
        if (signal.aborted) return { fault: "The search was stopped." };
        if (matches.length > maxMatches) break;

        const units = await read(file);
        if ("fault" in units) unreadable.push(path);
        else
          matches.push(
            ...findMatches(units.value, pattern).map((at) => ({ path, sources: file.sources, ...at })),
          );
      }

      // Unreadable files are listed, or the model would take an empty result as proof that the text occurs
      // nowhere.
      const rest = { unsearched: unreadable.slice(0, maxUnreadable), unsearched_count: unreadable.length };
      const { page } = takePage(matches.slice(0, maxMatches), 0, rest);
      return { value: { matches: page, truncated: page.length < matches.length, ...rest } };
    },
  };
}

function findMatches(units: readonly { locator: object; text: string }[], pattern: RegExp): object[] {
  const matches: object[] = [];

  for (const [start, { locator, text }] of units.entries()) {
    // A long unit is split into pieces with the same locator, and a match may continue into the next piece.
    const following = units[start + 1];
    const whole = following?.locator === locator ? text + following.text.slice(0, 4 * context) : text;

    const at = whole.search(pattern);
    if (at < 0 || at >= text.length) continue;

    const around = whole.slice(Math.max(0, at - context), at + 2 * context).toWellFormed();
    if (matches.push({ locator, start, text: around }) > maxMatches) break;
  }

  return matches;
}

function rejectPath(path: string): Fallible<never> {
  return { fault: `There is no file at ${path}. The workspace holds only what is below /inputs and /work.` };
}
