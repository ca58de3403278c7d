import { type CallAccount, withBudgetedCalls } from "../../agents/budgeted-calls.ts";
import type { CallModel } from "../../agents/model.ts";
import { ProvisoError } from "../../core/error.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Outcome } from "../../verifiers/result.ts";
import { checkCard } from "../cards/check.ts";
import type { Holdings } from "../evidence/holdings.ts";
import { admitValues } from "../executions/admission.ts";
import { type Case, judgeCase } from "../executions/judge.ts";

export const largestOutcome = 32 * 2 ** 20;

/** All that may take long enough to keep other requests waiting. */
export const jobs = {
  card: (document: JsonObject, holdings: Holdings) => checkCard(document, holdings),
  admit: ({ verifier, work }: Omit<Case, "deployments">) => admitValues(verifier, work.request),
  judge: async (given: Case, holdings: Holdings, signal: AbortSignal, account: CallAccount) => {
    const { currency, deployments: agents } = given;
    const judge = (callModel?: CallModel) => judgeCase(given, holdings, signal, callModel);

    return withinLimit(
      await (currency === undefined ? judge() : withBudgetedCalls({ account, currency, agents }, judge)),
    );
  },
};

export type Jobs = typeof jobs;

/** Each requirement may repeat a large value, so the whole is measured before anything copies it. */
function withinLimit(outcome: Outcome): Outcome {
  let size = 0;

  for (const part of [...outcome.steps, ...outcome.requirements]) {
    size += JSON.stringify(part).length;
    if (size <= largestOutcome) continue;

    throw new ProvisoError(
      "EVIDENCE_TOO_LARGE",
      "The result would be over 32 MiB. Set context_capture: hash in the card, or give smaller inputs.",
    );
  }

  return outcome;
}
