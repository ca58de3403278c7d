import { relative, resolve, sep } from "node:path";
import type { JsonObject } from "../../../core/json.ts";
import type { Turn } from "../../adapter.ts";
import { membersOf, textOf } from "../../events.ts";

const looking = ["read", "search", "think"];
const editing = ["edit", "delete", "move"];

export function isAllowed({ kind, locations = [] }: JsonObject, { agent, dir }: Turn): boolean {
  const { permissions = "edit" } = agent;
  if (permissions === "full" || looking.includes(textOf(kind))) return true;

  const paths = [locations ?? []].flat().map((location) => textOf(membersOf(location).path));

  return permissions === "edit" && editing.includes(textOf(kind)) && paths.every((path) => isIn(dir, path));
}

/** Only for this once: an agent may remember an `always` beyond the step. */
export function outcomeOf(options: readonly JsonObject[], allowed: boolean): JsonObject {
  const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));

  return option ? { outcome: "selected", optionId: textOf(option.optionId) } : { outcome: "cancelled" };
}

function isIn(dir: string, path: string): boolean {
  const parts = relative(dir, resolve(dir, path)).split(sep);

  return !parts.some((part) => /^\.(\.|git|proviso)$/i.test(part));
}
