// Checks the patterns in `guards`: that they compile, and that they can match. Only a workflow that is being
// loaded is checked, so a stored plan always opens.

import { errorMessage } from "../core/error.ts";
import { getOwn } from "../core/json.ts";
import { compileCallMatcher, compileToolMatcher, patternAtom } from "../gates/guard/match.ts";
import { commonToolNames } from "../gates/guard/tools.ts";
import type { Diagnostic } from "./document.ts";
import { findNearestName, quote } from "./nearest.ts";
import type { GuardDocument, WorkflowDocument } from "./schema.ts";

interface Correction {
  readonly key: "tool" | "match";
  readonly cause: string;
  readonly guard: GuardDocument;
}

/** Likely guesses at a tool's name. */
const guessedNames: Readonly<Record<string, string>> = {
  sh: "Bash",
  shell: "Bash",
  terminal: "Bash",
  zsh: "Bash",
};

const fileTools = /^((Read|Write|Edit|MultiEdit|NotebookEdit)(\||$))+$/;

/** It is separate from the other rules because the regex engine loads lazily. */
export async function checkGuardPatterns({ guards = [] }: WorkflowDocument): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];

  for (const [index, guard] of guards.entries()) {
    const note = (key: string, message: string) => diagnostics.push({ at: ["guards", index, key], message });
    const ofTool = correctTool(guard);
    const ofMatch = correctMatch(ofTool?.guard ?? guard);
    const correction = ofTool ?? ofMatch;

    if (correction) {
      const line = formatGuard((ofMatch ?? correction).guard);
      note(correction.key, `This guard would miss its calls: ${correction.cause}. Write: - ${line}`);
      continue;
    }

    await compileToolMatcher(guard.tool).catch((error) => note("tool", `In tool, ${errorMessage(error)}.`));
    await compileCallMatcher(guard.match).catch((error) =>
      note("match", `In match, ${errorMessage(error)}.`),
    );
  }

  return diagnostics;
}

/** Only near misses are refused, since a name may be that of an agent's own tool. */
function correctTool(guard: GuardDocument): Correction | undefined {
  const [, name, rule] = /^(\w+)\(((?!\.\*)[a-z./~*].*)\)$/.exec(guard.tool) ?? [];
  const tool = name && !name.startsWith("mcp_") ? correctName(name) : "";

  if (rule && commonToolNames.some((common) => common === tool)) {
    const match = guard.match ?? translateGlob(rule.replace(/^\.\/(?=\.)|[: ]\*$/g, ""));
    return { key: "tool", cause: "tool is a name, not a permission rule", guard: { ...guard, tool, match } };
  }

  const list = guard.tool.replace(/^\^|\$$/g, "").replace(/^\((?:\?:)?([^()?]*)\)$/, "$1");
  if (/[()[\]{}\\]/.test(list)) return undefined;

  const names = list
    .split(/[|,\s]+/)
    .filter(Boolean)
    .map(correctName);
  if (names.every((one) => list.split("|").includes(one))) return undefined;

  return {
    key: "tool",
    cause: `${quote(guard.tool)} is not how the tool is named`,
    guard: { ...guard, tool: [...new Set(names)].join("|") },
  };
}

function correctName(name: string): string {
  if (name === "*") return ".*";

  const [, server] = /^(mcp__[a-zA-Z0-9]+(?:[_-][a-zA-Z0-9]+)*)(__)?$/.exec(name) ?? [];
  if (server) return `${server}__.*`;
  if (name.startsWith("mcp_")) return name.replace(/(?<=\w)\*/g, ".*");
  if (!/^[a-z]+$/i.test(name)) return name;

  const nearest = findNearestName(name, commonToolNames);
  const isSlip = nearest !== undefined && Math.abs(nearest.length - name.length) <= 1;

  return getOwn(guessedNames, name) ?? (isSlip ? nearest : name);
}

function correctMatch(guard: GuardDocument): Correction | undefined {
  const { tool, match = "" } = guard;
  const propose = (cause: string, corrected: string): Correction | undefined =>
    corrected === match ? undefined : { key: "match", cause, guard: { ...guard, match: corrected } };

  const isGlob = fileTools.test(tool) && /(^|\/)\*(\*|\.\w+$)/.test(match) && !/[\\|(^$]/.test(match);
  const withDollars = match.replace(
    new RegExp(`${patternAtom.source}|\\$(?=\\w|\\{[a-zA-Z_])\\{?`, "gs"),
    (atom) => (atom.startsWith("$") ? atom.replace(/./g, "\\$&") : atom),
  );

  return (
    propose("in double quotes, YAML reads \\b as a backspace", match.replaceAll("\b", "\\b")) ??
    propose("in a pattern, $ is the end of the text", withDollars) ??
    propose("match is a regular expression, not a glob", isGlob ? `${translateGlob(match)}$` : match)
  );
}

function translateGlob(glob: string): string {
  return glob.replace(/\*\*\/?|[*?.+()[\]{}^$|\\]/g, (sign) => (sign.startsWith("*") ? ".*" : `\\${sign}`));
}

function formatGuard({ tool, match, operation }: GuardDocument): string {
  const format = (text: string): string => {
    if (/\p{C}/u.test(text)) return JSON.stringify(text);

    return /^[a-zA-Z][\w |-]*\w$/.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
  };

  return `{ tool: ${format(tool)}, ${match === undefined ? "" : `match: ${format(match)}, `}operation: ${operation} }`;
}
