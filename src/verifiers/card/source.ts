import type { Fault } from "../../workflow/document.ts";
import { copyJson, UnreadableDocumentError } from "../../workflow/plain-json.ts";
import { numberInDocument } from "../../workflow/scalar-mode.ts";
import { catchUnreadable, readYaml, type Source } from "../../workflow/yaml-source.ts";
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
  const value = catchUnreadable(() => copyJson(card, numberInDocument));
  if (!(value instanceof UnreadableDocumentError)) return { value, locate };

  const fault: Fault = { at: value.diagnostic.at, message: `This value ${value.diagnostic.message}.` };
  throw invalidCard(subject, [problemOf({ ...fault, rule: "shape" }, locate(fault))]);
}
