import { messageOf, ProvisoError } from "../../core/error.ts";
import { readSettingsInForce } from "../../project/budget/judge-settings.ts";
import { openJudgeAccount } from "../../project/verify/budget/account.ts";
import type { ModelSettings } from "../../project/workflow/load.ts";
import type { RegisteredRef } from "../../store/service/cards.ts";
import { agentCallsOf } from "../../verifiers/card/reads.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import type { Outcome, VerificationResult } from "../../verifiers/result.ts";
import { type Linked, subjectOf, verifierOf } from "../cards/targets.ts";
import { checkApart, type Patience } from "../checker/pool.ts";
import { holdingsOf } from "../evidence/holdings.ts";
import type { Service } from "../service.ts";
import { publishedSettings } from "../shared-settings.ts";
import { isSmall } from "./cost.ts";
import { judgeCase } from "./judge.ts";
import type { VerificationRequest, Work } from "./work.ts";

export interface Targets {
  readonly card: Linked;
  readonly subject: RegisteredRef;
}

export interface Performance extends Targets {
  readonly tenant: string;
  readonly id: string;
  readonly work: Work;
}

export async function targetsOf(
  service: Service,
  tenant: string,
  request: VerificationRequest,
): Promise<Targets> {
  return {
    card: await verifierOf(service, tenant, request.verifier_card_uid),
    subject: await subjectOf(service, tenant, request.card_uid),
  };
}

/** Judges once, and stores nothing but what its model calls cost. */
export async function perform(
  service: Service,
  performance: Performance,
  patience?: Patience,
): Promise<VerificationResult> {
  const { tenant, id, card, subject, work } = performance;
  const { verifier } = card;
  const { run_id } = work.request;

  const outcome = isSmall(card, work.request)
    ? await judgeCase({ verifier, work, deployments: {} }, holdingsOf(service, tenant))
    : await judgeApart(service, performance, patience);

  return { execution_id: id, ...(run_id !== undefined && { run_id }), verifier: card.ref, subject, outcome };
}

async function judgeApart(
  service: Service,
  { tenant, card: { verifier }, work }: Performance,
  patience: Patience | undefined,
): Promise<Outcome> {
  const settings = await modelSettingsFor(service, verifier);
  const account = openJudgeAccount(service.ws, settings, { card: verifier.ref.name });
  const given = { verifier, work, deployments: settings.agents, currency: account?.currency };

  try {
    return await checkApart(service, tenant, "judge", given, patience, account);
  } finally {
    await account?.close();
  }
}

/** The served project's `agents` are the only places that a model call can go, and its budget pays for it. */
async function modelSettingsFor(service: Service, verifier: Verifier): Promise<ModelSettings> {
  if (agentCallsOf(verifier).length === 0) return { agents: {}, budgets: {} };

  const settings = service.shared
    ? await publishedSettings(service.tables)
    : await readSettingsInForce(service.ws).catch((error: unknown) =>
        service.log.error({ error: messageOf(error) }, "the project's agents cannot be read"),
      );
  if (settings?.agents && settings.budgets) return { agents: settings.agents, budgets: settings.budgets };

  throw new ProvisoError("SERVER_BUSY", "The server cannot read its agents. Its log has the cause.");
}
