// Checks an Operator card, which describes the request or notification that a verdict triggers.

import { didYouMean, quote } from "../../../workflow/nearest.ts";
import { factNames, factPlaceholder } from "../binding.ts";
import type { HttpOperator, OperatorSpec } from "../schema/binding.ts";
import type { CardLocation } from "./location.ts";

export const maxSpecLength = 16_000;

const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Only the server may set these headers, because they frame the request or identify the dispatch. */
const reserved =
  /^(host|connection|content-length|transfer-encoding|keep-alive|upgrade|expect|te|trailer|idempotency-key|webhook-(id|timestamp|signature))$/i;

export function checkOperator(spec: OperatorSpec, location: CardLocation): void {
  if (JSON.stringify(spec).length > maxSpecLength) {
    location.refuse("binding", "The Operator has over 16,000 characters. Shorten it.");
    return;
  }

  checkPlaceholders({ ...spec, description: null }, location);
  if (spec.kind !== "http") return;

  const fault = checkUrl(spec.url);
  if (fault) location.in("url").refuse("binding", fault);

  if (spec.method === "get" && spec.body !== undefined)
    location.in("body").refuse("binding", "A get request has no body. Remove it, or use post.");

  checkHeaders(spec, location);
}

function checkUrl(url: string): string | undefined {
  const [origin = ""] = /^https?:\/\/[^/\\?#]+/i.exec(url) ?? [];
  if (origin.includes("{")) return "The origin must be literal. Move the placeholder to the path or query.";
  if (!origin || !URL.canParse(url)) return `${quote(url)} is no URL. Write one that starts with https://.`;

  const { protocol, hostname, username, password } = new URL(url);
  if (username || password)
    return "The URL holds credentials. Put them in a connection, and name it in auth.";

  return protocol === "https:" || loopback.test(hostname) ? undefined : "Use https, or http on loopback.";
}

function checkHeaders({ headers = {}, auth }: HttpOperator, location: CardLocation): void {
  for (const [name, value] of Object.entries(headers)) {
    const at = location.in("headers", name);

    if (reserved.test(name)) at.refuse("binding", `The server sets ${name} itself. Remove it.`);
    if (/^authorization$/i.test(name))
      at.refuse("binding", "Put the secret in a connection, and name it in auth.");
    if (/[^ -~]/.test(value)) at.refuse("binding", "A header's value must be printable ASCII on one line.");
  }

  if (auth?.scheme === "header" && reserved.test(auth.name))
    location
      .in("auth", "name")
      .refuse("binding", `The server sets ${auth.name} itself. Name another header.`);
}

function checkPlaceholders(value: unknown, location: CardLocation): void {
  if (typeof value === "object" && value !== null) {
    for (const [key, member] of Object.entries(value))
      checkPlaceholders(member, location.in(Array.isArray(value) ? Number(key) : key));
  }
  if (typeof value !== "string") return;

  for (const [, name = ""] of value.matchAll(factPlaceholder)) {
    if (location.findings.isFull || factNames.some((known) => known === name)) continue;

    const hint = didYouMean(name, factNames) || ` The names are ${factNames.join(", ")}.`;
    location.refuse("binding", `${quote(name)} is no placeholder.${hint}`);
  }
}
