// Signs dispatches with the tenant's secret.

import { createHmac, randomBytes } from "node:crypto";
import { ensureSecret } from "../../store/service/outbox.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import type { Principal, Service } from "../service.ts";

const prefix = "whsec_";

/** The headers of the Standard Webhooks scheme. */
export function signDispatch(secret: string, id: string, body: string, now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const key = Buffer.from(secret.slice(prefix.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");

  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** The tenant's signing secret, which is created on first use. */
export function ensureSigningSecret(writer: TableWriter, tenant: string): Promise<string> {
  return ensureSecret(writer, tenant, prefix + randomBytes(32).toString("base64"));
}

export async function readWebhookSecret(
  service: Service,
  { tenant }: Principal,
): Promise<{ secret: string }> {
  return { secret: await service.tables.write((writer) => ensureSigningSecret(writer, tenant)) };
}
