import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";

/** What a string at a place in a card stands for. */
export type Role = "card" | "text" | "bytes" | "baseline";

export type Rewrite = (role: Role, target: Json) => Promise<Json>;

const inCall = {
  agent: "card",
  "agent.prompt": "card",
  "source.file": "text",
  "source.artifact.card": "card",
  "signal.baseline_ref": "baseline",
} as const;

const inBinding = {
  verifier: "card",
  runs_on: "card",
  "on_failure.*": "card",
  "on_verdict_change.*": "card",
} as const;

type Places = Readonly<Record<string, Role>>;

function below(prefixes: readonly string[], places: Places): Places {
  return Object.fromEntries(
    prefixes.flatMap((prefix) => Object.entries(places).map(([place, role]) => [`${prefix}.${place}`, role])),
  );
}

/** For each kind, the places in its `spec` that can point elsewhere. `*` is every item of a list. */
const placesByKind: Readonly<Record<string, Places>> = {
  Verifier: below(["requirements.*.check", "steps.*.action", "steps.*.requirements.*.check"], inCall),
  Agent: { prompt: "card", ...below(["verified_by.*"], inBinding) },
  Service: {
    "components.*.ref": "card",
    ...below(["verified_by.*", "components.*.verified_by.*"], inBinding),
  },
  Data: { path: "text" },
  Artifact: { "files.*": "bytes" },
};

/** The card with each thing that it points to replaced. It need not be valid. */
export async function rewritten(card: JsonObject, rewrite: Rewrite): Promise<JsonObject> {
  let result: Json = card;

  for (const [place, role] of Object.entries(own(placesByKind, String(card.kind)) ?? {})) {
    result = await replaced(result, ["spec", ...place.split(".")], (target) => rewrite(role, target));
  }

  return result as JsonObject;
}

async function replaced(
  value: Json,
  [key, ...rest]: readonly string[],
  replace: (target: Json) => Promise<Json>,
): Promise<Json> {
  if (key === undefined) return replace(value);

  if (key === "*" && Array.isArray(value)) {
    const items: Json[] = [];
    for (const item of value) items.push(await replaced(item, rest, replace));

    return items;
  }

  const member = isObject(value) ? own(value as JsonObject, key) : undefined;
  return member === undefined
    ? value
    : { ...(value as JsonObject), [key]: await replaced(member, rest, replace) };
}
