import { LineCounter } from "yaml";
import { type Problem, ProvisoError } from "../core/error.ts";
import type { Json } from "../core/json.ts";
import type { Fault, Place } from "./document.ts";
import { limits } from "./limits.ts";
import { quote } from "./nearest.ts";
import { copyJson, Unreadable } from "./plain-json.ts";
import type { WorkflowDocument } from "./schema.ts";
import { nameOf } from "./shape.ts";
import { faultsOfWorkflow } from "./validate.ts";
import { parseSyntax } from "./yaml-syntax.ts";
import { YamlTree } from "./yaml-tree.ts";

export interface ParsedWorkflow {
  readonly document: WorkflowDocument;
  /** Gives a fault its file and line. */
  locate(fault: Fault): Problem;
}

/** Reads the YAML of a workflow. Throws `WORKFLOW_INVALID`. */
export function parseWorkflow(text: string, file: string): ParsedWorkflow {
  const lines = new LineCounter();
  const problemAt = (offset: number, message: string): Problem => {
    const { line, col } = lines.linePos(offset);
    return { message, file, line, column: col };
  };

  const syntax = parseSyntax(text.replace(/\r\n?/g, "\n"), lines);
  if ("faults" in syntax) {
    throw invalid(
      file,
      syntax.faults.map(({ offset, message }) => problemAt(offset, message)),
    );
  }

  const tree = new YamlTree(syntax.document);
  const locate = ({ at, message }: Fault) => problemAt(tree.offsetOf(at), message);

  const value = attempt(() => tree.toJson());
  if (value instanceof Unreadable) throw invalid(file, [locate(value.fault)]);
  if (tree.faults.length > 0) throw invalid(file, tree.faults.slice(0, limits.problems + 1).map(locate));

  return { document: validated(value, file, locate), locate };
}

/** Checks and copies a workflow that a program built. Throws `WORKFLOW_INVALID`. */
export function adoptWorkflow(source: object): WorkflowDocument {
  return validated(source, "The workflow", ({ at, message }) => ({ message: `${pathOf(at)}${message}` }));
}

function validated(source: unknown, subject: string, locate: ParsedWorkflow["locate"]): WorkflowDocument {
  const value = attempt(() => copyJson(source));
  if (value instanceof Unreadable) {
    const { at, message } = value.fault;
    throw invalid(subject, [locate({ at, message: `${nameOf(at)} ${message}.` })]);
  }

  const faults = faultsOfWorkflow(value);
  if (faults.length > 0) throw invalid(subject, faults.map(locate));

  return value as unknown as WorkflowDocument;
}

function attempt(read: () => Json): Json | Unreadable {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

function pathOf(at: Place): string {
  const parts = at.map((key) => (typeof key === "number" ? `[${key}]` : `.${quote(key).slice(1, -1)}`));

  return at.length > 0 ? `${parts.join("").replace(/^\./, "")}: ` : "";
}

function invalid(subject: string, found: readonly Problem[]): ProvisoError {
  const problems = found
    .slice(0, limits.problems)
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));

  const lines = problems.map(({ file, line, column, message }) =>
    file === undefined ? message : `${file}:${line}:${column}: ${message}`,
  );
  if (found.length > problems.length) lines.push(`These are the first ${limits.problems} problems.`);

  return new ProvisoError("WORKFLOW_INVALID", [`${subject} is invalid:`, ...lines].join("\n  "), problems);
}
