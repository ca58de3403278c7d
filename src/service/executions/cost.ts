// Decides whether an execution is cheap enough to judge on the main thread.

import type { Requirement, Slot, Verifier } from "../../verifiers/card/verifier.ts";
import type { VerificationRequest } from "./work.ts";

const largestCard = 32 * 1024;
const largestInputs = 64 * 1024;
const largestProduct = 2 ** 25;
const largestSchema = 4096;

/** Keywords with which a small schema can take long over a small value. */
const costlyKeywords = /"(\$ref|\$dynamicRef|\$recursiveRef|pattern\w*|format|uniqueItems|unevaluated\w+)":/;

/** Whether each part of the card takes time in proportion to the value that it reads. */
export function isPlain({ stages, requirements, slots }: Verifier): boolean {
  return (
    stages.flat().length === 0 && requirements.every(isPlainCheck) && [...slots.values()].every(isPlainSlot)
  );
}

/** Whether judging is certain to be quick, so that it may run on the main thread. */
export function isSmall(
  card: { readonly isPlain: boolean; readonly size: number },
  { inputs }: VerificationRequest,
): boolean {
  if (!card.isPlain || card.size > largestCard) return false;

  const size = JSON.stringify(inputs).length;
  return size <= largestInputs && size * card.size <= largestProduct;
}

function isPlainCheck({ check }: Requirement): boolean {
  return check.kind === "assert" && (typeof check.operator === "string" || !("pattern" in check.operator));
}

function isPlainSlot(slot: Slot): boolean {
  if (slot.type !== "json") return slot.type === "group";

  const schema = JSON.stringify(slot.schema ?? true);
  return schema.length <= largestSchema && !costlyKeywords.test(schema);
}
