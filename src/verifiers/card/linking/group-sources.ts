import { getOwn } from "../../../core/json.ts";
import { formatList } from "../../../core/words.ts";
import { type DeclaredBinding, parseGroupReference } from "../binding.ts";
import type { VerifierSpec } from "../schema/verifier.ts";
import type { CardLocation } from "./location.ts";

export interface LinkedBinding {
  readonly binding: DeclaredBinding;
  /** The spec of the binding's Verifier. */
  readonly spec: VerifierSpec;
  readonly location: CardLocation;
}

/** Checks that each slot of a group Verifier is fed by exactly one binding of the same Service. */
export function checkSources(
  { binding, spec, location }: LinkedBinding,
  all: readonly LinkedBinding[],
): void {
  if (binding.trigger?.kind !== "group_end") return;

  if (location.home.card.kind !== "Service") {
    location.refuse("binding", "Only a Service has groups. Move this binding to one.");
    return;
  }

  for (const [name, slot] of Object.entries(spec.inputs ?? {})) {
    const fault =
      typeof slot === "string"
        ? checkSource(slot, binding.orderBy, all)
        : "is no group slot, so nothing would fill it. Remove it";

    if (fault) location.refuse("binding", `The slot ${name} of ${binding.verifier.name} ${fault}.`);
  }
}

function checkSource(
  text: string,
  orderBy: string | undefined,
  all: readonly LinkedBinding[],
): string | undefined {
  const reference = parseGroupReference(text);
  const reads = `reads ${reference.verifier}`;
  const sources = all.filter(
    ({ binding }) => binding.verifier.name === reference.verifier && !binding.trigger,
  );

  const [source] = sources;
  if (!source) return `${reads}, which this Service does not bind without runs_on. Add it to verified_by`;
  if (sources.length > 1)
    return `${reads}, which is bound to ${formatList(sources.map(({ binding }) => binding.occurrence))}. Bind it once`;

  const { inputs = {}, steps = [], requirements = [] } = source.spec;
  const [, orderSlot] = orderBy?.split(".") ?? [];
  const lacking = ["slot" in reference ? reference.slot : undefined, orderSlot].find(
    (slot) => slot && !getOwn(inputs, slot),
  );
  if (lacking) return `${reads}, which has no slot ${lacking}. Check the reference and order_by`;

  const ids = [...requirements, ...steps.flatMap((step) => step.requirements ?? [])].map(({ id }) => id);

  return "requirement" in reference && !ids.includes(reference.requirement)
    ? `${reads}, which has no requirement ${reference.requirement}. Check the reference`
    : undefined;
}
