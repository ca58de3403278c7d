import { ProvisoError } from "../core/error.ts";
import type { Choices } from "../journal/events.ts";
import { didYouMean, quote } from "../workflow/nearest.ts";
import type { Plan } from "../workflow/plan.ts";

/**
 * Validates `--choose` for storing. An agent outside the step's `from` is accepted here and skipped later.
 */
export function validateChoices(plan: Plan, given: Choices = {}): Choices | undefined {
  const entries = Object.entries(given);
  const steps = [...plan.byId.values()].filter(({ action }) => action?.kind === "agent").map(({ id }) => id);
  const agents = Object.keys(plan.agents);

  for (const [step, agent] of entries) {
    if (!steps.includes(step)) throw createUnknownNameError(step, "agent step", steps);
    if (!agents.includes(agent)) throw createUnknownNameError(String(agent), "agent", agents);
  }

  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function createUnknownNameError(name: string, what: string, known: readonly string[]): ProvisoError {
  const hint = didYouMean(name, known) || ` It has ${known.join(", ") || "none"}.`;

  return new ProvisoError(
    "USAGE",
    `--choose names ${quote(name)}, which is no ${what} of the workflow.${hint}`,
  );
}
