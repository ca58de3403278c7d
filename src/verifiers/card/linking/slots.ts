// Links a Verifier's input slots.

import { findFormatByName, mediaFormats } from "../../../documents/formats.ts";
import { didYouMean, quote } from "../../../workflow/nearest.ts";
import type { SlotSpec } from "../schema/verifier.ts";
import type { Slot } from "../verifier.ts";
import type { CardLocation } from "./location.ts";

const group =
  /^verifiers\.[a-z][a-z0-9_-]{2,63}\.(inputs\.[a-zA-Z_]\w*|requirements\.[a-zA-Z_][\w-]*\.outcome)$/;

export function linkSlot(spec: SlotSpec, location: CardLocation): Slot {
  if (typeof spec === "string") return linkGroupSlot(spec, location);

  switch (spec.type) {
    case "json":
      if (spec.schema !== undefined) location.in("schema").defer("slot", { schema: spec.schema });
      return { type: "json", required: spec.required ?? true, schema: spec.schema };
    case "media":
      return linkMediaSlot(spec, location);
    case "trace":
      return { type: "trace", required: spec.required ?? true };
    case "samples":
      if (spec.features.length === 0 || new Set(spec.features).size < spec.features.length) {
        location.in("features").refuse("slot", "List at least one feature, and each only once.");
      }
      return { type: "samples", required: true, features: spec.features };
  }
}

function linkGroupSlot(reference: string, location: CardLocation): Slot {
  if (!group.test(reference)) {
    location.refuse(
      "slot",
      `${quote(reference)} is no slot. Write a mapping such as {type: json} or, for a group, ` +
        "verifiers.NAME.inputs.SLOT or verifiers.NAME.requirements.ID.outcome.",
    );
  }

  return { type: "group", required: true, reference };
}

function linkMediaSlot(spec: Extract<SlotSpec, { type: "media" }>, location: CardLocation): Slot {
  if (spec.formats.length === 0) location.in("formats").refuse("slot", "List at least one format.");
  if ((spec.max_bytes ?? 1) <= 0) location.in("max_bytes").refuse("slot", "max_bytes must be above 0.");

  const formats = spec.formats.flatMap((name, index) => {
    const format = findFormatByName(name);
    if (format) return [format];

    const hint = didYouMean(name, mediaFormats) || ` The formats are ${mediaFormats.join(", ")}.`;
    return location.in("formats", index).refuse("shape", `${quote(name)} is no format.${hint}`) ?? [];
  });

  return {
    type: "media",
    required: spec.required ?? true,
    formats: [...new Set(formats)],
    maxBytes: spec.max_bytes,
  };
}
