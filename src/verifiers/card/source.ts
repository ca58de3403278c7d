import type { Diagnostic } from "../../workflow/document.ts";
import { copyJson, UnreadableValueError } from "../../workflow/plain-json.ts";
import { convertNumber } from "../../workflow/scalar-mode.ts";
import { catchUnreadable, type ParsedYaml, readYaml } from "../../workflow/yaml-source.ts";
import { createCardError, toCardProblem } from "./problem.ts";

/** Reads a card's YAML or JSON. Throws `CARD_INVALID`. */
export function parseCardText(text: string, file: string): ParsedYaml {
  const source = readYaml(text, file);
  if (!("problems" in source)) return copyAsJson(file, source.value, source.locate);

  throw createCardError(
    file,
    source.problems.map((problem) => ({ ...problem, rule: "shape", path: "" })),
  );
}

/** Copies a card that a program built. Throws `CARD_INVALID`. */
export function copyCardObject(card: unknown): ParsedYaml {
  return copyAsJson("The card", card, ({ message }) => ({ message }));
}

function copyAsJson(subject: string, card: unknown, locate: ParsedYaml["locate"]): ParsedYaml {
  const value = catchUnreadable(() => copyJson(card, convertNumber));
  if (!(value instanceof UnreadableValueError)) return { value, locate };

  const fault: Diagnostic = { at: value.diagnostic.at, message: `This value ${value.diagnostic.message}.` };
  throw createCardError(subject, [toCardProblem({ ...fault, rule: "shape" }, locate(fault))]);
}
