import { type Json, own, parseJson } from "../core/json.ts";
import type { VerifyAction } from "./plan.ts";
import { render, renderJson, type Scope, solePath } from "./template.ts";

export type SlotInput = { readonly path: string } | { readonly value: Json };

const fileName = /^\S.*\.(json|txt|md|markdown)$/i;

/**
 * What fills a slot. A string is a file's path, unless the slot takes JSON and a template gave it: then a
 * step's output is a value, and so is any other text that does not end as a file's name does.
 */
export function slotInputOf(
  { card, inputs }: VerifyAction,
  slot: string,
  scope: Scope,
  itemIsFile: boolean,
): SlotInput {
  const written = own(inputs, slot) ?? null;
  const wantsString = own(card.values, slot);
  if (wantsString === undefined) return { path: render(String(written), scope) };

  const value = renderJson(written, scope);
  if (typeof written !== "string" || typeof value !== "string") return { value };

  const source = solePath(written);
  if (source?.startsWith("steps.")) return { value: wantsString ? value : orText(parseJson(value), value) };

  const isValue = source !== undefined && !(itemIsFile && source === "item") && !fileName.test(value);

  return isValue ? { value } : { path: value };
}

function orText(parsed: Json | undefined, text: string): Json {
  return parsed === undefined ? text : parsed;
}
