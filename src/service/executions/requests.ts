// The two ways to request a verification: `execute` waits for the result, and `enqueue` returns an id.

import { stringifyExact } from "../../core/exact-json.ts";
import { uuidV7 } from "../../core/uuid.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import { runOnChecker } from "../checker/pool.ts";
import { parseKeyUse } from "../idempotency.ts";
import type { Principal, Service } from "../service.ts";
import { acceptExecution } from "./accept.ts";
import { admit, admitValues } from "./admission.ts";
import { isSmall } from "./cost.ts";
import { judgeExecution, loadTargets } from "./perform.ts";
import { buildQueuedRow, buildRow, type VerificationRequest } from "./work.ts";

/** Judges now, and resolves once the result is durable. */
export async function executeNow(
  service: Service,
  principal: Principal,
  request: VerificationRequest,
): Promise<VerificationResult> {
  const { tenant } = principal;
  const { card, subject } = await loadTargets(service, tenant, request);
  admit(card.verifier, request, principal);

  const now = Date.now();
  const id = uuidV7(now);
  const result = await judgeExecution(service, { tenant, id, card, subject, work: { request } });

  const ending = { status: "completed", ended_at: Date.now(), result: stringifyExact(result) } as const;

  await acceptExecution(service.tables, {
    row: { ...buildRow(tenant, id, request, now), ...ending },
    request,
  });
  service.count("executions", { verdict: result.outcome.verdict });

  return result;
}

/** Resolves to the execution's id once it is durably queued. */
export async function enqueue(
  service: Service,
  principal: Principal,
  request: VerificationRequest,
  key: string | undefined,
): Promise<string> {
  const { tenant } = principal;
  const use = key === undefined ? undefined : parseKeyUse(principal, key, request);

  const { card } = await loadTargets(service, tenant, request);
  const { verifier } = card;
  admit(verifier, request, principal);

  if (isSmall(card, request)) await admitValues(verifier, request);
  else await runOnChecker(service, tenant, "admit", { verifier, work: { request } });

  const now = Date.now();
  const row = buildQueuedRow(tenant, uuidV7(now), { request }, now);

  return acceptExecution(service.tables, { row, request, use });
}
