import { ProvisoError } from "../../core/error.ts";
import type { OperatorSpec } from "../../verifiers/card/schema/binding.ts";
import type { Settings } from "../service.ts";

/** All that decides where a tenant's cards may send what. None of it comes from a request. */
export interface Policy {
  readonly tenant: string;
  readonly settings: Pick<Settings, "allowedOrigins" | "notifyUrl">;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface Permit {
  readonly origin: string;
  /** Empty for an operator that names no connection. */
  readonly secret: string;
}

/** Where an operator may call, and with which secret. Throws `ADDRESS_NOT_ALLOWED`. */
export function permitFor(spec: OperatorSpec, policy: Policy): Permit {
  if (spec.kind === "notify") return allowed(connectionOf(spec.channel.connection, policy), policy);

  const open = allowed({ origin: new URL(spec.url).origin, secret: "" }, policy);
  if (!spec.auth) return open;

  const permit = connectionOf(spec.auth.connection, policy);
  if (permit.origin === open.origin) return permit;

  throw refused(
    `The connection ${spec.auth.connection} may not be sent to ${open.origin}. Name the connection for that origin.`,
  );
}

/** The URL of `--notify` is the operator's own. */
export function checkWebhook(url: string, policy: Policy): void {
  if (url !== policy.settings.notifyUrl) allowed({ origin: new URL(url).origin, secret: "" }, policy);
}

function allowed(permit: Permit, { settings }: Policy): Permit {
  if (settings.allowedOrigins.includes(permit.origin)) return permit;

  throw refused(
    `This server may not call ${permit.origin}. Have it started with --allow-origin ${permit.origin}.`,
  );
}

export function variableOf(connection: string): string {
  return `PROVISO_CONNECTION_${connection.toUpperCase().replaceAll("-", "_")}`;
}

function connectionOf(name: string, { env, tenant }: Policy): Permit {
  const variable = variableOf(name);
  const secret = env[variable]?.trim();
  const address = env[`${variable}_ORIGIN`]?.trim() ?? "";

  // Another tenant's connection is refused in the same words as one that does not exist.
  if (secret && URL.canParse(address) && (env[`${variable}_TENANT`]?.trim() ?? tenant) === tenant)
    return { origin: new URL(address).origin, secret };

  throw refused(
    `This server holds no connection ${name} for the tenant ${tenant}. Have it started with the secret in ` +
      `${variable}, and the origin that may receive it in ${variable}_ORIGIN.`,
  );
}

function refused(message: string): ProvisoError {
  return new ProvisoError("ADDRESS_NOT_ALLOWED", message);
}
