// The entry point of this folder. It turns YAML text, or an object from a program, into a validated workflow document.
// `compile.ts` then makes a plan of it. Nothing here reads files or the clock.

import type { LocatedDiagnostic, ProvisoError } from "../core/error.ts";
import type { Diagnostic } from "./document.ts";
import { copyJson, UnreadableValueError } from "./plain-json.ts";
import { convertNumber } from "./scalar-mode.ts";
import type { WorkflowDocument } from "./schema.ts";
import { formatValueName } from "./shape.ts";
import { validateWorkflow } from "./validate.ts";
import { catchUnreadable, createDocumentError, formatDocumentPath, readYaml } from "./yaml-source.ts";

export interface ParsedWorkflow {
  readonly document: WorkflowDocument;
  /** Adds the file and line to a diagnostic. */
  locate(diagnostic: Diagnostic): LocatedDiagnostic;
}

/** Reads the YAML of a workflow. Throws `WORKFLOW_INVALID`. */
export function parseWorkflow(text: string, file: string): ParsedWorkflow {
  const source = readYaml(text, file);
  if ("problems" in source) throw createWorkflowError(file, source.problems);

  const { value, locate } = source;

  return { document: validateDocument(value, file, locate), locate };
}

/** Checks and copies a workflow that a program built. Throws `WORKFLOW_INVALID`. */
export function parseWorkflowObject(source: object): ParsedWorkflow {
  const locate: ParsedWorkflow["locate"] = ({ at, message }) => ({
    message: at.length > 0 ? `${formatDocumentPath(at)}: ${message}` : message,
  });

  return { document: validateDocument(source, "The workflow", locate), locate };
}

function validateDocument(
  source: unknown,
  subject: string,
  locate: ParsedWorkflow["locate"],
): WorkflowDocument {
  const value = catchUnreadable(() => copyJson(source, convertNumber));
  if (value instanceof UnreadableValueError) {
    const { at, message } = value.diagnostic;
    throw createWorkflowError(subject, [locate({ at, message: `${formatValueName(at)} ${message}.` })]);
  }

  const diagnostics = validateWorkflow(value);
  if (diagnostics.length > 0) throw createWorkflowError(subject, diagnostics.map(locate));

  return value as unknown as WorkflowDocument;
}

export function createWorkflowError(subject: string, found: readonly LocatedDiagnostic[]): ProvisoError {
  return createDocumentError("WORKFLOW_INVALID", subject, found);
}
