// Fills `{{name}}` placeholders in an operator's templates, escaping each value for where it goes.

import { getOwn, isContainer, type Json } from "../../core/json.ts";
import { factPlaceholder, type OperatorFacts } from "../../verifiers/card/binding.ts";

/** One pass, so a fact that looks like a placeholder stays as it is. */
export function fill(text: string, facts: OperatorFacts, quote = (fact: string): string => fact): string {
  return text.replace(factPlaceholder, (whole, name: string) => quote(getOwn(facts, name) ?? whole));
}

export function fillUrl(url: string, facts: OperatorFacts): string {
  return fill(url, facts, percentEncode);
}

export function fillHeader(value: string, facts: OperatorFacts): string {
  return fill(value, facts, (fact) => fact.replace(/[^ -~]+/g, percentEncode));
}

export function fillSlack(text: string, facts: OperatorFacts): string {
  return fill(text, facts, escapeSlack);
}

/** Slack reads `<…>` as a mention or a link. */
export function escapeSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function fillJson(value: Json, facts: OperatorFacts): Json {
  if (typeof value === "string") return fill(value, facts);
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map((item) => fillJson(item, facts));

  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, fillJson(member, facts)]));
}

/** Goes through UTF-8, since a lone surrogate makes `encodeURIComponent` throw. */
function percentEncode(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}
