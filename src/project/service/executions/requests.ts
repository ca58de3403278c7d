import { digestOfJson } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { uuidV7 } from "../../../core/uuid.ts";
import {
  executionOfKey,
  insertExecution,
  insertKeyUse,
  isKeyUsed,
  type KeyUse,
} from "../../../store/service/executions.ts";
import type { Writer } from "../../../store/service/tables.ts";
import type { VerificationResult } from "../../../verifiers/result.ts";
import { onExecutionAccepted } from "../bindings/hooks.ts";
import { checkApart } from "../checker/pool.ts";
import type { Principal, Service } from "../service.ts";
import { admit, admitValues } from "./admission.ts";
import { isSmall } from "./cost.ts";
import { perform, targetsOf } from "./perform.ts";
import type { ExecutionError } from "./retries.ts";
import { columnsOf, queueChore, queuedColumnsOf, type VerificationRequest } from "./work.ts";

/** Judges now, and resolves once the result is durable. */
export async function executeNow(
  service: Service,
  principal: Principal,
  request: VerificationRequest,
): Promise<VerificationResult> {
  const { tenant } = principal;
  const { card, subject } = await targetsOf(service, tenant, request);
  admit(card.verifier, request, principal);

  const now = Date.now();
  const id = uuidV7(now);
  const result = await perform(service, { tenant, id, card, subject, work: { request } });

  await service.tables.write(async (writer) =>
    insertExecution(writer, {
      ...columnsOf(tenant, id, request, now),
      ...(await onExecutionAccepted(writer, { tenant, id, request, inline: true }, Date.now())),
      status: "completed",
      ended_at: Date.now(),
      result: JSON.stringify(result),
    }),
  );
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
  const use = key === undefined ? undefined : keyUseOf(principal, key, request);

  const { card } = await targetsOf(service, tenant, request);
  const { verifier } = card;
  admit(verifier, request, principal);

  if (isSmall(card, request)) await admitValues(verifier, request);
  else await checkApart(service, tenant, "admit", { verifier, work: { request } });

  const id = await service.tables.write((writer) =>
    use ? acceptOnce(writer, use, request) : accept(writer, tenant, request),
  );
  service.wake(queueChore);

  return id;
}

async function accept(writer: Writer, tenant: string, request: VerificationRequest): Promise<string> {
  const now = Date.now();
  const id = uuidV7(now);

  await insertExecution(writer, {
    ...queuedColumnsOf(tenant, id, { request }, now),
    ...(await onExecutionAccepted(writer, { tenant, id, request, inline: false }, now)),
  });

  return id;
}

/** The key is read and taken in one transaction, so that of requests that race, one wins. */
async function acceptOnce(writer: Writer, use: KeyUse, request: VerificationRequest): Promise<string> {
  const known = await executionOfKey(writer, use);
  if (known) return known;

  const id = await ((await isKeyUsed(writer, use)) ? recordConflict : accept)(writer, use.tenant, request);
  await insertKeyUse(writer, use, id);

  return id;
}

async function recordConflict(writer: Writer, tenant: string, request: VerificationRequest): Promise<string> {
  const now = Date.now();
  const id = uuidV7(now);
  const error: ExecutionError = {
    code: "IDEMPOTENCY_CONFLICT",
    message: "This Idempotency-Key was first used with another request. Use a new key for each request.",
  };

  await insertExecution(writer, {
    ...columnsOf(tenant, id, request, now),
    status: "errored",
    error: JSON.stringify(error),
  });

  return id;
}

function keyUseOf({ tenant, id }: Principal, name: string, request: VerificationRequest): KeyUse {
  // A header's characters are its bytes.
  if (/^[^ \t-\r]{8,256}$/.test(name)) return { tenant, principal: id, name, digest: digestOfJson(request) };

  throw new ProvisoError("IDENTIFIER_INVALID", "An Idempotency-Key has 8 to 256 bytes, and no whitespace.");
}
