// Decides which addresses a tenant's operators may call, and with which secret.

import { ProvisoError } from "../../core/error.ts";
import type { OperatorSpec } from "../../verifiers/card/schema/binding.ts";
import type { ServerSettings } from "../service.ts";

/** Everything that the decision depends on. None of it comes from a request. */
export interface OutboundPolicy {
  readonly tenant: string;
  readonly settings: Pick<ServerSettings, "allowedOrigins" | "notifyUrl">;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface Permit {
  readonly origin: string;
  /** Empty for an operator that names no connection. */
  readonly secret: string;
}

/** Where an operator may call, and with which secret. Throws `ADDRESS_NOT_ALLOWED`. */
export function checkOperator(spec: OperatorSpec, policy: OutboundPolicy): Permit {
  if (spec.kind === "notify") return checkOrigin(readConnection(spec.channel.connection, policy), policy);

  const open = checkOrigin({ origin: new URL(spec.url).origin, secret: "" }, policy);
  if (!spec.auth) return open;

  const permit = readConnection(spec.auth.connection, policy);
  if (permit.origin === open.origin) return permit;

  throw notAllowedError(
    `The connection ${spec.auth.connection} may not be sent to ${open.origin}. Name the connection for that origin.`,
  );
}

/** The `--notify` URL is always allowed, since whoever started the server chose it. */
export function checkWebhook(url: string, policy: OutboundPolicy): void {
  if (url !== policy.settings.notifyUrl) checkOrigin({ origin: new URL(url).origin, secret: "" }, policy);
}

function checkOrigin(permit: Permit, { settings }: OutboundPolicy): Permit {
  if (settings.allowedOrigins.includes(permit.origin)) return permit;

  throw notAllowedError(
    `This server may not call ${permit.origin}. Have it started with --allow-origin ${permit.origin}.`,
  );
}

export function connectionVariable(connection: string): string {
  return `PROVISO_CONNECTION_${connection.toUpperCase().replaceAll("-", "_")}`;
}

function readConnection(name: string, { env, tenant }: OutboundPolicy): Permit {
  const variable = connectionVariable(name);
  const secret = env[variable]?.trim();
  const address = env[`${variable}_ORIGIN`]?.trim() ?? "";

  // Another tenant's connection is refused in the same words as one that does not exist.
  if (secret && URL.canParse(address) && (env[`${variable}_TENANT`]?.trim() ?? tenant) === tenant)
    return { origin: new URL(address).origin, secret };

  throw notAllowedError(
    `This server holds no connection ${name} for the tenant ${tenant}. Have it started with the secret in ` +
      `${variable}, and the origin that may receive it in ${variable}_ORIGIN.`,
  );
}

function notAllowedError(message: string): ProvisoError {
  return new ProvisoError("ADDRESS_NOT_ALLOWED", message);
}
