import { existsSync } from "node:fs";
import { messageOf, ProvisoError } from "../../../core/error.ts";
import type { RegisteredRef } from "../../../store/service/cards.ts";
import { agentCallsOf } from "../../../verifiers/card/reads.ts";
import type { Verifier } from "../../../verifiers/card/verifier.ts";
import type { VerificationResult } from "../../../verifiers/result.ts";
import { locateWorkflow } from "../../locate.ts";
import { type Linked, subjectOf, verifierOf } from "../cards/targets.ts";
import { checkApart, type Patience } from "../checker/pool.ts";
import { holdingsOf } from "../evidence/holdings.ts";
import type { Service } from "../service.ts";
import { publishedSettings } from "../shared-settings.ts";
import { isSmall } from "./cost.ts";
import { type Case, judgeCase } from "./judge.ts";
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

/** Judges once, and stores nothing. */
export async function perform(
  service: Service,
  { tenant, id, card, subject, work }: Performance,
  patience?: Patience,
): Promise<VerificationResult> {
  const { verifier } = card;
  const { run_id } = work.request;

  const outcome = isSmall(card, work.request)
    ? await judgeCase({ verifier, work, deployments: {} }, holdingsOf(service, tenant))
    : await checkApart(
        service,
        tenant,
        "judge",
        { verifier, work, deployments: await deploymentsFor(service, verifier) },
        patience,
      );

  return { execution_id: id, ...(run_id !== undefined && { run_id }), verifier: card.ref, subject, outcome };
}

/** The served project's `agents` are the only places that a model call can go. */
async function deploymentsFor(service: Service, verifier: Verifier): Promise<Case["deployments"]> {
  if (agentCallsOf(verifier).length === 0) return {};

  const agents = service.shared
    ? (await publishedSettings(service.tables)).agents
    : await projectAgents(service.ws.dir).catch((error: unknown) =>
        service.log.error({ error: messageOf(error) }, "the project's agents cannot be read"),
      );
  if (agents) return agents;

  throw new ProvisoError("SERVER_BUSY", "The server cannot read its agents. Its log has the cause.");
}

export async function projectAgents(dir: string): Promise<Case["deployments"]> {
  const { file } = locateWorkflow(dir);

  return existsSync(file) ? (await import("../../workflow-file.ts")).readAgents(file) : {};
}
