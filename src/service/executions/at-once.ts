import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import { type Completer, completerOf } from "../../store/postgres/queue-executions.ts";
import type { ExecutionPayload } from "../../store/service/jobs.ts";
import type { Lease } from "../../store/store.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import type { Service } from "../service.ts";
import { isSmall } from "./cost.ts";
import { perform, targetsOf } from "./perform.ts";
import type { Work } from "./work.ts";

const completers = new WeakMap<Lease, Completer>();

/**
 * Takes a small execution from `pending` to `completed` in one write. It is never `running`: judging it takes
 * moments and has no effect. `false` leaves it untouched, for an ordinary attempt that records any failure.
 */
export async function completeAtOnce(
  service: Service,
  payload: ExecutionPayload,
  lease: Lease,
): Promise<boolean> {
  const result = await judgedIfSmall(service, payload).catch(() => undefined);
  if (!result || !service.shared) return false;

  const complete = completers.get(lease) ?? completerOf(service.shared.database, lease);
  completers.set(lease, complete);
  if (!(await complete({ tenant: payload.tenant, id: payload.id, result: stringifyExact(result) })))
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
