// The fast path for small executions on a shared store.

import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import type { ExecutionPayload } from "../../store/service/jobs.ts";
import type { Lease } from "../../store/store.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import type { Service } from "../service.ts";
import { isSmall } from "./cost.ts";
import { judgeExecution, loadTargets } from "./perform.ts";
import type { ExecutionWork } from "./work.ts";

/**
 * Takes a small execution from `pending` to `completed` in one write. It can skip `running` because judging it is
 * quick and has no side effect. On `false` nothing has changed, and an ordinary attempt follows.
 */
export async function completeAtOnce(
  service: Service,
  payload: ExecutionPayload,
  lease: Lease | undefined,
): Promise<boolean> {
  const { shared } = service;
  if (!shared || !lease) return false;

  const { tenant, id } = payload;
  const result = await judgeIfSmall(service, payload).catch(() => undefined);
  if (!result || !(await shared.completeExecution(lease, { tenant, id, result: stringifyExact(result) })))
    return false;

  service.count("executions", { verdict: result.outcome.verdict });
  return true;
}

async function judgeIfSmall(
  service: Service,
  { tenant, id, work: text }: ExecutionPayload,
): Promise<VerificationResult | undefined> {
  if (text === undefined) return undefined;

  const work = parseExact(text) as ExecutionWork;
  const { card, subject } = await loadTargets(service, tenant, work.request);

  return isSmall(card, work.request)
    ? judgeExecution(service, { tenant, id, work, card, subject })
    : undefined;
}
