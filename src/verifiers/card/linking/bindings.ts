import { canonicalJson } from "../../../core/digest.ts";
import { quote } from "../../../workflow/nearest.ts";
import type { CardRef } from "../../result.ts";
import { type DeclaredBinding, type DeclaredOperator, ownerKey } from "../binding.ts";
import type { BindingSpec, ServiceSpec, TriggerSpec } from "../schema/binding.ts";
import { checkSources, type LinkedBinding } from "./group-sources.ts";
import { type CardLocation, toCardRef } from "./location.ts";
import { checkOperator } from "./operator.ts";
import { checkTrigger } from "./trigger.ts";

export const maxBindings = 200;

const rules = { wrongKind: "binding", missing: "unknown_reference" } as const;

/** Links the bindings of a Service or an Agent. The list is complete only if no mistake was reported. */
export function linkBindings(spec: ServiceSpec, location: CardLocation): readonly DeclaredBinding[] {
  if ([spec, ...(spec.components ?? [])].flatMap((each) => each.verified_by ?? []).length > maxBindings)
    return location.refuse("binding", `The card has over ${maxBindings} bindings. Split it.`) ?? [];

  const placed = linkBindingsOn(toCardRef(location.home.card), ownerKey, spec.verified_by, location);
  const aliases = new Set<string>();

  for (const [index, { alias, ref, verified_by }] of (spec.components ?? []).entries()) {
    const at = location.in("components", index);
    if (aliases.has(alias))
      at.in("alias").refuse("duplicate_id", `Another component is ${quote(alias)}. Rename one.`);
    aliases.add(alias);

    const component = at.in("ref").open(undefined, ref, rules);
    if (component) placed.push(...linkBindingsOn(toCardRef(component.card), alias, verified_by, at));
  }

  for (const each of placed) checkSources(each, placed);
  return placed.map(({ binding }) => binding);
}

function linkBindingsOn(
  subject: CardRef,
  occurrence: string,
  specs: ServiceSpec["verified_by"],
  owner: CardLocation,
): LinkedBinding[] {
  const seen = new Set<string>();

  return (specs ?? []).flatMap((spec, index) => {
    const location = owner.in("verified_by", index);
    const placed = linkBinding(spec, { subject, occurrence }, location);
    if (!placed) return [];

    const key = canonicalJson([placed.binding.verifier, placed.binding.trigger ?? null]);
    if (seen.has(key))
      location.refuse("duplicate_id", "This Verifier is already bound here. Merge the two entries.");
    seen.add(key);

    return [placed];
  });
}

function linkBinding(
  spec: BindingSpec,
  target: Pick<DeclaredBinding, "subject" | "occurrence">,
  location: CardLocation,
): LinkedBinding | undefined {
  const card = location.in("verifier").open("Verifier", spec.verifier, rules)?.card;
  const trigger =
    spec.runs_on === undefined ? undefined : resolveTrigger(spec.runs_on, location.in("runs_on"));
  const operators = (["on_failure", "on_verdict_change"] as const).flatMap((key) =>
    (spec[key] ?? []).flatMap((operator, index) => resolveOperator(operator, location.in(key, index)) ?? []),
  );
  if (!card || (spec.runs_on !== undefined && !trigger)) return undefined;

  const samples: Record<string, readonly string[]> = {};
  const references: Record<string, string> = {};

  for (const [name, slot] of Object.entries(card.spec.inputs ?? {})) {
    if (typeof slot === "string") references[name] = slot;
    else if (slot.type === "samples") samples[name] = slot.features;
  }

  const orderBy = card.spec.order_by;
  const binding = { ...target, verifier: toCardRef(card), trigger, operators, samples, references, orderBy };
  checkFit(spec, binding, location);

  return { binding, spec: card.spec, location };
}

/** Checks that the trigger suits the Verifier's slots, and that the operators can fire under that trigger. */
function checkFit(
  spec: BindingSpec,
  { verifier, trigger, samples, references }: DeclaredBinding,
  location: CardLocation,
): void {
  const isGroup = Object.keys(references).length > 0;
  const needed = isGroup ? "group_end" : Object.keys(samples).length > 0 ? "schedule" : undefined;

  if (trigger?.kind !== needed) {
    const advice = needed
      ? `has ${isGroup ? "group" : "samples"} slots, so it needs runs_on of kind ${needed}.`
      : "has no samples or group slots, so it runs only when called. Remove runs_on.";
    location.refuse("binding", `${verifier.name} ${advice}`);
  }

  const [idle, right] = isGroup
    ? (["on_failure", "on_verdict_change"] as const)
    : (["on_verdict_change", "on_failure"] as const);
  if (spec[idle]?.length)
    location.in(idle).refuse("binding", `${idle} never fires for ${verifier.name}. Use ${right}.`);
}

function resolveTrigger(
  target: NonNullable<BindingSpec["runs_on"]>,
  location: CardLocation,
): TriggerSpec | undefined {
  const isNamed = typeof target === "string" || "version" in target;
  const found = isNamed ? location.open("Trigger", target, rules) : { card: { spec: target }, location };
  if (found) checkTrigger(found.card.spec, found.location);

  return found?.card.spec;
}

function resolveOperator(
  target: NonNullable<BindingSpec["on_failure"]>[number],
  location: CardLocation,
): DeclaredOperator | undefined {
  if (typeof target !== "string" && !("version" in target)) {
    checkOperator(target, location);
    return { ref: undefined, spec: target };
  }

  const opened = location.open("Operator", target, rules);
  if (opened) checkOperator(opened.card.spec, opened.location);

  return opened && { ref: toCardRef(opened.card), spec: opened.card.spec };
}
