// Linking turns a bundle of cards into a `Verifier`: it resolves references and applies the card format's
// rules. It does no I/O. The rules for each part of a card are in `linking/`.

import { digestOfJson } from "../../core/digest.ts";
import type { CardRef } from "../result.ts";
import type { DeclaredBinding } from "./binding.ts";
import { linkAgent } from "./linking/agent.ts";
import { linkBindings } from "./linking/bindings.ts";
import { checkOperator } from "./linking/operator.ts";
import { linkPrompt } from "./linking/prompt.ts";
import { Findings, refOf, Site } from "./linking/site.ts";
import { checkTrigger } from "./linking/trigger.ts";
import { linkVerifier } from "./linking/verifier.ts";
import { type CardFault, invalidCard, problemOf } from "./problem.ts";
import type { Card } from "./schema/card.ts";
import type { Bundle, Verifier } from "./verifier.ts";

export interface Survey {
  readonly findings: Findings;
  /** Absent if the card does not fit its schema. */
  readonly ref?: CardRef;
  readonly verifier?: Omit<Verifier, "digest">;
  /** Present for a Service or an Agent. */
  readonly bindings?: readonly DeclaredBinding[];
}

/** Links a bundle that was loaded earlier, such as one stored in a plan. Throws `CARD_INVALID`. */
export function linkCard(bundle: Bundle): Verifier {
  const { findings, ref, verifier } = survey(bundle);
  if (verifier && findings.faults.length === 0) return { ...verifier, digest: digestOfJson(bundle) };

  const faults = ref && !verifier ? [notAVerifier(ref)] : findings.faults;
  throw invalidCard(
    "The card",
    faults.map((fault) => problemOf(fault)),
  );
}

/**
 * Links a card of any kind, and records which references its bundle lacks. Rules that need a library are
 * deferred.
 */
export function survey(bundle: Bundle): Survey {
  const findings = new Findings(bundle);
  const card = findings.cardOf("", bundle.card);
  if (!card) return { findings };

  const site = new Site(findings, { key: "", folder: ".", card });
  if (card.kind === "Verifier") return { findings, ref: refOf(card), verifier: linkVerifier(card, site) };

  visitOther(card, site);
  if (card.kind === "Service" || card.kind === "Agent")
    return { findings, ref: refOf(card), bindings: linkBindings(card.spec, site) };

  return { findings, ref: refOf(card) };
}

export function notAVerifier({ kind }: CardRef): CardFault {
  return { card: "", at: ["kind"], rule: "shape", message: `This card is of kind ${kind}. Name a Verifier.` };
}

function visitOther(card: Card, site: Site): void {
  if (card.kind === "Agent") linkAgent(card.spec, refOf(card), site);
  if (card.kind === "Prompt") linkPrompt(card.spec, refOf(card), site);
  if (card.kind === "Trigger") checkTrigger(card.spec, site);
  if (card.kind === "Operator") checkOperator(card.spec, site);
  if (card.kind === "Data") site.in("path").read(card.spec.path);
  if (card.kind !== "Artifact") return;

  for (const [index, file] of card.spec.files.entries())
    site.in("files", index).read(file, "unknown_reference");
}
