import type { Fault } from "../../workflow/document.ts";
import { copyJson, UnreadableDocumentError } from "../../workflow/plain-json.ts";
import { numberInDocument } from "../../workflow/scalar-mode.ts";
import { catchUnreadable, readYaml, type Source } from "../../workflow/yaml-source.ts";
import { createCardError, toCardProblem } from "./problem.ts";

/** Reads a card's YAML or JSON. Throws `CARD_INVALID`. */
export function parseCardText(text: string, file: string): Source {
  const source = readYaml(text, file);
  if (!("problems" in source)) return copyAsJson(file, source.value, source.locate);

  throw createCardError(
    file,
    source.problems.map((problem) => ({ ...problem, rule: "shape", path: "" })),
  );
}

/** Copies a card that a program built. Throws `CARD_INVALID`. */
export function copyCardObject(card: unknown): Source {
  return copyAsJson("The card", card, ({ message }) => ({ message }));
}

function copyAsJson(subject: string, card: unknown, locate: Source["locate"]): Source {
  const value = catchUnreadable(() => copyJson(card, numberInDocument));
  if (!(value instanceof UnreadableDocumentError)) return { value, locate };

  const fault: Fault = { at: value.diagnostic.at, message: `This value ${value.diagnostic.message}.` };
  throw createCardError(subject, [toCardProblem({ ...fault, rule: "shape" }, locate(fault))]);
}
