import { dirname } from "node:path";
import type { Digest } from "../core/digest.ts";
import type { Problem } from "../core/error.ts";
import { compile } from "../workflow/compile.ts";
import { unboundFileFaults } from "./check-unbound.ts";
import { readWorkflowFile } from "./workflow-file.ts";

export interface CheckReport {
  readonly file: string;
  readonly workflow: string;
  readonly plan: Digest;
  /** Those inside `parallel` too. */
  readonly steps: number;
  readonly gates: number;
  readonly warnings: readonly Problem[];
}

/** Validates the workflow at an absolute path, and warns of what is valid but unsafe. Runs no step. */
export async function checkWorkflow(path: string): Promise<CheckReport> {
  const { document, locate } = await readWorkflowFile(path);
  const plan = compile({ workflow: document });
  const faults = await unboundFileFaults(document, plan, dirname(path));

  return {
    file: path,
    workflow: plan.name,
    plan: plan.digest,
    steps: plan.byId.size,
    gates: plan.gates.length,
    warnings: faults.map(locate),
  };
}
