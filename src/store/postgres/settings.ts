import type { Environment } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";

export interface Settings {
  readonly url: string;
  /** The database as messages name it, with no password. `store copy` tells two databases apart by it. */
  readonly place: string;
  /** How long a silent process keeps its locks and jobs, and how long an outage is sat out. */
  readonly leaseMs: number;
}

const leaseSeconds = { least: 2, usual: 20, most: 600 };

export function settingsOf(env: Environment): Settings {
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
    // At a raw space the driver encodes the whole again, and so garbles what was encoded already.
    url: forDriver(url).replaceAll(" ", "%20"),
    place: placeOf(parsed, withHost === url ? parsed.hostname : "", env),
    leaseMs: leaseOf(env) * 1000,
  };
}

/** As the driver has it, an option goes before the URL's own part, and that before a variable. */
function placeOf(url: URL, hostname: string, env: Environment): string {
  const option = (name: string): string | undefined => url.searchParams.getAll(name).at(-1);
  const host = option("host") || decodeURIComponent(hostname) || env.PGHOST || "localhost";
  const port = option("port") || url.port || env.PGPORT;
  const name = url.pathname.slice(1) || env.PGDATABASE || option("user") || url.username || env.PGUSER || "";

  return host.startsWith("/")
    ? `postgres:///${name}?host=${host}${port ? `&port=${port}` : ""}`
    : `postgres://${host}${port ? `:${port}` : ""}/${name}`;
}

/**
 * The driver checks the certificate and its host under these modes too, but warns at length that its next release
 * will not. It also takes libpq's word `system` for a file, though those authorities are its default.
 */
function forDriver(url: string): string {
  const trusting = url.replace(/(?<=[?&])sslrootcert=system(?=&|$)/, "sslmode=verify-full");

  return /[?&]uselibpqcompat=true/.test(url)
    ? trusting
    : trusting.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/, "verify-full");
}

export function leaseOf(env: Environment): number {
  const { least, usual, most } = leaseSeconds;
  const seconds = Number(env.PROVISO_LEASE_SECONDS || usual);
  if (seconds >= least && seconds <= most) return seconds;

  throw new ProvisoError(
    "STORE_LEASE_INVALID",
    `PROVISO_LEASE_SECONDS must be a number from ${least} to ${most}. Leave it unset for ${usual}.`,
  );
}

/** An @ past the host is what a raw / or ? in a password leaves, and part of it would be printed as the place. */
function isMisencoded({ href, pathname, search, hash }: URL): boolean {
  try {
    decodeURIComponent(href);
  } catch {
    return true;
  }

  return hash !== "" || (pathname + search).includes("@");
}
