import { type Json, own } from "../core/json.ts";
import type { VerifyAction } from "./plan.ts";
import { jsonIn, MissingValue, render, renderJson, type Scope, solePath } from "./template.ts";

export type SlotInput = { readonly path: string } | { readonly value: Json };

const fileName = /^\S.*\.(json|txt|md|markdown)$/i;

/**
 * What fills a slot. A string is a file's path, unless the slot takes JSON and a template gave it: then a
 * step's output is a value, and so is any other text that does not end as a file's name does.
 */
export function slotInputOf(
  { card, inputs }: VerifyAction,
  slot: string,
  anyScope: Scope,
  itemIsFile: boolean,
): SlotInput {
  const scope = strict(anyScope);
  const written = own(inputs, slot) ?? null;
  const wantsString = own(card.values, slot);
  if (wantsString === undefined) return { path: render(String(written), scope) };

  const value = renderJson(written, scope);
  if (typeof written !== "string" || typeof value !== "string") return { value };

  const source = solePath(written);
  if (source?.startsWith("steps."))
    return { value: wantsString ? value : orText(jsonIn(value, source), value) };

  const isValue = source !== undefined && !(itemIsFile && source === "item") && !fileName.test(value);

  return isValue ? { value } : { path: value };
}

/** Elsewhere a step that has not run gives empty text, on which a negated operator would pass. */
function strict(scope: Scope): Scope {
  return {
    ...scope,
    step(id) {
      const step = scope.step(id);
      if (step?.status !== "pending") return step;

      return {
        status: step.status,
        get output(): Json {
          throw new MissingValue(`steps.${id}.output`);
        },
      };
    },
  };
}

function orText(parsed: Json | undefined, text: string): Json {
  return parsed === undefined ? text : parsed;
}
