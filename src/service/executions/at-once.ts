import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import type { ExecutionPayload } from "../../store/service/jobs.ts";
import type { Lease } from "../../store/store.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import type { Service } from "../service.ts";
import { isSmall } from "./cost.ts";
import { perform, targetsOf } from "./perform.ts";
import type { Work } from "./work.ts";

/**
 * On a shared store, takes a small execution from `pending` to `completed` in one write. It is never `running`: judging it takes
 * moments and has no effect. `false` leaves it untouched, for an ordinary attempt that records any failure.
 */
export async function completeAtOnce(
  service: Service,
  payload: ExecutionPayload,
  lease: Lease | undefined,
): Promise<boolean> {
  const { shared } = service;
  if (!shared || !lease) return false;

  const { tenant, id } = payload;
  const result = await judgedIfSmall(service, payload).catch(() => undefined);
  if (!result || !(await shared.completeExecution(lease, { tenant, id, result: stringifyExact(result) })))
    return false;

  service.count("executions", { verdict: result.outcome.verdict });
  return true;
}

async function judgedIfSmall(
  service: Service,
  { tenant, id, work: text }: ExecutionPayload,
): Promise<VerificationResult | undefined> {
  if (text === undefined) return undefined;

  const work = parseExact(text) as Work;
  const { card, subject } = await targetsOf(service, tenant, work.request);

  return isSmall(card, work.request) ? perform(service, { tenant, id, work, card, subject }) : undefined;
}
