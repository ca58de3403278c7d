// Parses PROVISO_DATABASE_URL and PROVISO_LEASE_SECONDS.

import type { Environment } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";

export interface PostgresSettings {
  readonly url: string;
  /** The database as messages name it, with no password. `store copy` tells two databases apart by it. */
  readonly place: string;
  /** How long an unresponsive process keeps its locks and jobs, and how long queries are retried in an outage. */
  readonly leaseMs: number;
}

const leaseSeconds = { least: 2, usual: 20, most: 600 };

export function parsePostgresSettings(env: Environment): PostgresSettings {
  const url = env.PROVISO_DATABASE_URL?.trim() ?? "";
  // A socket is named in the query, which leaves a user before an empty host.
  const withHost = url.replace("@/", "@localhost/");
  const parsed = URL.canParse(withHost) ? new URL(withHost) : undefined;

  if (!parsed || !/^postgres(ql)?:\/\//.test(parsed.href) || isMisencoded(parsed)) {
    throw new ProvisoError(
      "STORE_URL_INVALID",
      "PROVISO_DATABASE_URL is no PostgreSQL URL. Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
        "with any of / ? # @ % in the password or an option percent-encoded.",
    );
  }

  return {
    // If the URL has a raw space, the driver encodes all of it again, which corrupts the parts that were encoded.
    url: normalizeTlsOptions(url).replaceAll(" ", "%20"),
    place: describeDatabase(parsed, withHost === url ? parsed.hostname : "", env),
    leaseMs: parseLeaseSeconds(env) * 1000,
  };
}

/** Follows the driver's precedence: a query option, then the URL's own part, then a PG variable. */
function describeDatabase(url: URL, hostname: string, env: Environment): string {
  const option = (name: string): string | undefined => url.searchParams.getAll(name).at(-1);
  const host = option("host") || decodeURIComponent(hostname) || env.PGHOST || "localhost";
  const port = option("port") || url.port || env.PGPORT;
  const name = url.pathname.slice(1) || env.PGDATABASE || option("user") || url.username || env.PGUSER || "";

  return host.startsWith("/")
    ? `postgres:///${name}?host=${host}${port ? `&port=${port}` : ""}`
    : `postgres://${host}${port ? `:${port}` : ""}/${name}`;
}

/**
 * Rewrites two TLS options. The driver treats `prefer`, `require` and `verify-ca` as `verify-full` but prints a
 * warning. It reads `sslrootcert=system` as a file name, although the system's authorities are its default.
 */
function normalizeTlsOptions(url: string): string {
  const trusting = url.replace(/(?<=[?&])sslrootcert=system(?=&|$)/, "sslmode=verify-full");

  return /[?&]uselibpqcompat=true/.test(url)
    ? trusting
    : trusting.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/, "verify-full");
}

export function parseLeaseSeconds(env: Environment): number {
  const { least, usual, most } = leaseSeconds;
  const seconds = Number(env.PROVISO_LEASE_SECONDS || usual);
  if (seconds >= least && seconds <= most) return seconds;

  throw new ProvisoError(
    "STORE_LEASE_INVALID",
    `PROVISO_LEASE_SECONDS must be a number from ${least} to ${most}. Leave it unset for ${usual}.`,
  );
}

/** A raw / or ? in a password leaves an @ after the host, and part of the password would be printed in messages. */
function isMisencoded({ href, pathname, search, hash }: URL): boolean {
  try {
    decodeURIComponent(href);
  } catch {
    return true;
  }

  return hash !== "" || (pathname + search).includes("@");
}
