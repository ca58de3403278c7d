// Reads a request's token, and checks its `Host` and origin against DNS rebinding and cross-site requests.
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { ProvisoError } from "../core/error.ts";

const bearer = /^Bearer +([\w.~+/-]+=*)$/i;

/** `X-Wyrd-Access-Token` comes first: a proxy may use `Authorization` for itself. */
export function readBearerToken(headers: IncomingHttpHeaders): string {
  const value = headers["x-wyrd-access-token"] ?? headers.authorization;
  if (value === undefined) throw new ProvisoError("TOKEN_MISSING", "The request carries no token.");

  const token = bearer.exec(String(value))?.[1];
  if (token !== undefined) return token;

  throw new ProvisoError("TOKEN_MALFORMED", "The token's header is not of the form `Bearer TOKEN`.");
}

/**
 * Refuses a `Host` that the operator never named, which is how a web page reaches a private server by
 * DNS rebinding. That attack needs a name, so IP addresses pass.
 */
export function createHostCheck(urls: readonly string[]): (host: string | undefined) => void {
  const names = new Set(["localhost", ...urls.map((url) => new URL(url).hostname)]);
  let lastPassed: string | undefined;

  return (host = "") => {
    if (host === lastPassed) return;

    const name = host.toLowerCase().replace(/:\d+$/, "");
    if (!names.has(name) && !isIP(name.replace(/^\[(.*)\]$/, "$1"))) {
      throw new ProvisoError("HOST_NOT_ALLOWED", "This server does not answer to the name in `Host`.");
    }

    lastPassed = host;
  };
}

/** Refuses a browser's request from another origin, even another port of this host. */
export function checkSameOrigin(headers: IncomingHttpHeaders, ownOrigin: string): void {
  const { origin, host, "sec-fetch-site": site = "none" } = headers;
  const ownPage = origin === undefined || origin === ownOrigin || origin.replace(/^https?:\/\//, "") === host;
  if (ownPage && (site === "none" || site === "same-origin")) return;

  throw new ProvisoError("ORIGIN_NOT_ALLOWED", "This server takes no request from another site's page.");
}
