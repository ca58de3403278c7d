import { quote } from "../../../workflow/nearest.ts";
import type { CardOf } from "../schema/card.ts";
import type { RequirementSpec, VerifierSpec } from "../schema/verifier.ts";
import type { Slot, Verifier } from "../verifier.ts";
import { linkRequirements } from "./checks.ts";
import { type CardLocation, toCardRef } from "./location.ts";
import { linkSlot } from "./slots.ts";
import { linkSteps } from "./steps.ts";

/**
 * Links a Verifier card. Invalid parts are reported and left out, so the result is complete only if there
 * are none.
 */
export function linkVerifier(card: CardOf<"Verifier">, location: CardLocation): Omit<Verifier, "digest"> {
  const { spec } = card;
  const written = Object.entries(spec.inputs ?? {});
  const slots = new Map(written.map(([name, slot]) => [name, linkSlot(slot, location.in("inputs", name))]));

  checkIds(spec, location);
  checkWindow(spec, slots, location);

  const { stages, outline } = linkSteps(spec.steps ?? [], slots, location);

  return {
    ref: toCardRef(card),
    dialect: card.apiVersion,
    description: spec.description,
    slots,
    stages,
    requirements: linkRequirements(spec.requirements, { outline, isCheck: true }, location),
    decide: linkDecide(spec, location.in("decide", "pass_rate", "threshold")),
    capture: spec.context_capture ?? "full",
    orderBy: spec.order_by,
  };
}

function checkIds({ steps = [], requirements }: VerifierSpec, location: CardLocation): void {
  const seen = new Set<string>();

  const claim = (id: string, at: CardLocation) => {
    if (seen.has(id))
      at.in("id").refuse("duplicate_id", `Another step or requirement is ${quote(id)}. Rename one.`);
    seen.add(id);
  };
  const claimAll = (specs: readonly RequirementSpec[] = [], owner: CardLocation) => {
    for (const [index, { id }] of specs.entries()) claim(id, owner.in("requirements", index));
  };

  for (const [index, step] of steps.entries()) {
    claim(step.id, location.in("steps", index));
    claimAll(step.requirements, location.in("steps", index));
  }
  claimAll(requirements, location);
}

/** A card with a samples slot may contain nothing but samples slots and drift checks. */
function checkWindow(
  { steps = [], requirements = [] }: VerifierSpec,
  slots: ReadonlyMap<string, Slot>,
  location: CardLocation,
): void {
  if (![...slots.values()].some(({ type }) => type === "samples")) return;

  const only = "A card with a samples slot has only";
  if (steps.length > 0) location.in("steps").refuse("window_steps", `${only} drift checks, and no steps.`);

  for (const [name, { type }] of slots) {
    if (type !== "samples")
      location.in("inputs", name).refuse("mixed_evidence", `${only} samples slots. Split the card.`);
  }
  for (const [index, { check }] of requirements.entries()) {
    if (check.kind === "drift") continue;
    location
      .in("requirements", index, "check")
      .refuse("mixed_evidence", `${only} drift checks. Split the card.`);
  }
}

function linkDecide({ decide = "all" }: VerifierSpec, location: CardLocation): Verifier["decide"] {
  if (decide === "all") return decide;

  const passRate = decide.pass_rate.threshold;
  if (passRate <= 0 || passRate > 1)
    location.refuse("pass_rate", "The threshold must be above 0 and at most 1: 0.9 is 90%.");

  return { passRate };
}
