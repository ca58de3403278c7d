// The way into this folder: turns YAML text, or an object from a program, into a validated workflow document.
// `compile.ts` then makes a plan of it. Nothing here reads files or the clock.

import type { Problem, ProvisoError } from "../core/error.ts";
import type { Fault } from "./document.ts";
import { copyJson, Unreadable } from "./plain-json.ts";
import { numberInDocument } from "./scalar-reading.ts";
import type { WorkflowDocument } from "./schema.ts";
import { nameOf } from "./shape.ts";
import { attempt, pathOf, readYaml, refusal } from "./source.ts";
import { faultsOfWorkflow } from "./validate.ts";

export interface ParsedWorkflow {
  readonly document: WorkflowDocument;
  /** Adds the file and line to a diagnostic. */
  locate(fault: Fault): Problem;
}

/** Reads the YAML of a workflow. Throws `WORKFLOW_INVALID`. */
export function parseWorkflow(text: string, file: string): ParsedWorkflow {
  const source = readYaml(text, file);
  if ("problems" in source) throw invalid(file, source.problems);

  const { value, locate } = source;

  return { document: validated(value, file, locate), locate };
}

/** Checks and copies a workflow that a program built. Throws `WORKFLOW_INVALID`. */
export function adoptWorkflow(source: object): ParsedWorkflow {
  const locate: ParsedWorkflow["locate"] = ({ at, message }) => ({
    message: at.length > 0 ? `${pathOf(at)}: ${message}` : message,
  });

  return { document: validated(source, "The workflow", locate), locate };
}

function validated(source: unknown, subject: string, locate: ParsedWorkflow["locate"]): WorkflowDocument {
  const value = attempt(() => copyJson(source, numberInDocument));
  if (value instanceof Unreadable) {
    const { at, message } = value.fault;
    throw invalid(subject, [locate({ at, message: `${nameOf(at)} ${message}.` })]);
  }

  const faults = faultsOfWorkflow(value);
  if (faults.length > 0) throw invalid(subject, faults.map(locate));

  return value as unknown as WorkflowDocument;
}

export function invalid(subject: string, found: readonly Problem[]): ProvisoError {
  return refusal("WORKFLOW_INVALID", subject, found);
}
