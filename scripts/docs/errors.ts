// Tables of the error codes. Their meanings are comments in src/core/codes, so that they stay out of the build.
import { readdirSync, readFileSync } from "node:fs";
import { exitCodes } from "../../src/cli/command.ts";
import { isErrorCode, kinds } from "../../src/core/error.ts";
import { findHttpStatus } from "../../src/server/problem-table.ts";
import { capitalize, code, formatTable } from "./markdown.ts";

const folder = new URL("../../src/core/codes/", import.meta.url);

/** By the file that holds the codes, in the order of the page. A file that is not listed comes last. */
const headings: Readonly<Record<string, string>> = {
  "command.ts": "Any command",
  "workflow.ts": "Workflows and inputs",
  "run.ts": "Runs, gates and plans",
  "budget.ts": "Budgets and callbacks",
  "verifier.ts": "Cards and evidence",
  "context.ts": "Context",
  "routing.ts": "Comparing agents",
  "hook.ts": "Hooks",
  "proof.ts": "Proofs",
  "store.ts": "The store",
  "server.ts": "The server",
};

export function formatErrorCodes(): string {
  return [...new Set([...Object.keys(headings), ...readdirSync(folder)])].map(formatFile).join("\n\n");
}

function formatFile(file: string): string {
  const source = readFileSync(new URL(file, folder), "utf8");

  const rows = [...source.matchAll(/(?:\/\*\* (.*) \*\/\s+)?^ {2}(\w+): "/gm)].map(
    ([, meaning, name = ""]) => {
      if (!meaning || !isErrorCode(name))
        throw new Error(`Put a one-line /** comment */ above ${name} in ${file}.`);

      return [code(name), String(exitCodes[kinds[name]]), String(findHttpStatus(name)), meaning];
    },
  );

  return `## ${headings[file] ?? capitalize(file.replace(".ts", ""))}\n\n${formatTable(["Code", "Exit", "HTTP", "Meaning"], rows)}`;
}
