import type { Fault } from "../../workflow/document.ts";
import { copyJson, Unreadable } from "../../workflow/plain-json.ts";
import { numberInDocument } from "../../workflow/scalar-reading.ts";
import { attempt, readYaml, type Source } from "../../workflow/source.ts";
import { invalidCard, problemOf } from "./problem.ts";

/** Reads a card's YAML or JSON. Throws `CARD_INVALID`. */
export function sourceOfText(text: string, file: string): Source {
  const source = readYaml(text, file);
  if (!("problems" in source)) return checked(file, source.value, source.locate);

  throw invalidCard(
    file,
    source.problems.map((problem) => ({ ...problem, rule: "shape", path: "" })),
  );
}

/** Copies a card that a program built. Throws `CARD_INVALID`. */
export function sourceOfObject(card: unknown): Source {
  return checked("The card", card, ({ message }) => ({ message }));
}

function checked(subject: string, card: unknown, locate: Source["locate"]): Source {
  const value = attempt(() => copyJson(card, numberInDocument));
  if (!(value instanceof Unreadable)) return { value, locate };

  const fault: Fault = { at: value.fault.at, message: `This value ${value.fault.message}.` };
  throw invalidCard(subject, [problemOf({ ...fault, rule: "shape" }, locate(fault))]);
}
