import { messageOf } from "../core/error.ts";
import { compileCallMatcher, compileToolMatcher } from "../gates/guard/match.ts";
import type { Diagnostic } from "./document.ts";
import type { WorkflowDocument } from "./schema.ts";

/**
 * Checks the patterns in `guards`. It is separate from the other rules because the regex engine loads lazily.
 */
export async function checkGuardPatterns({ guards = [] }: WorkflowDocument): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];

  for (const [index, { tool, match }] of guards.entries()) {
    const note = (key: string) => (error: unknown) =>
      diagnostics.push({ at: ["guards", index, key], message: `In ${key}, ${messageOf(error)}.` });

    await compileToolMatcher(tool).catch(note("tool"));
    await compileCallMatcher(match).catch(note("match"));
  }

  return diagnostics;
}
