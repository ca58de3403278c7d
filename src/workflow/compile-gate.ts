// Compiles a step's `gate` into its definition in the plan, with every default filled in.

import { digestOfJson } from "../core/digest.ts";
import { parseDuration } from "../core/duration.ts";
import { own } from "../core/json.ts";
import type { Enforcement, Level } from "../gates/gate.ts";
import { parseSigners } from "../signatures/signers.ts";
import { isHumanGate, listOf, parseBind } from "./document.ts";
import type { Approvers, GateDefinition, Pinned } from "./plan.ts";
import type { GateDocument, StepDocument } from "./schema.ts";

export type Cards = NonNullable<Pinned["cards"]>;

export function compileGate(
  step: StepDocument,
  gate: GateDocument,
  cards: Cards,
  signers: Pinned["signers"] = {},
): Omit<GateDefinition, "validForMs"> {
  const level = gate.level ?? (asksModel(step, cards) ? "model_assisted" : levelOf(step));
  const grants = distinct(gate.grants);

  return {
    digest: digestOfJson({ id: step.id, gate }),
    level,
    enforcement: enforcementOf(gate),
    binds: listOf(gate.binds).map(parseBind),
    dependsOn: distinct(gate.depends_on),
    grants,
    actors: gate.actors ?? ["human"],
    inherits: (level === "human_oracle" || grants.length > 0) && gate.inherit !== false,
    expiresOnChange: gate.expires_on_change ?? true,
    approvers: gate.approvers && approversOf(own(signers, gate.approvers.signers), gate.approvers.quorum),
  };
}

/**
 * The shortest `valid_for` of a gate and its groups, because an expired group reruns the checks inside it.
 */
export function validityOf(lineage: readonly StepDocument[]): number | undefined {
  const spans = lineage.flatMap(({ gate }) =>
    gate?.valid_for === undefined ? [] : (parseDuration(gate.valid_for) ?? 0),
  );

  return spans.length > 0 ? Math.min(...spans) : undefined;
}

/** A missing or invalid signers file lists nobody, so nobody can decide the gate. */
function approversOf(text = "", quorum = 1): Approvers {
  const parsed = parseSigners(text);

  return { signers: "signers" in parsed ? parsed.signers : [], quorum };
}

/** Whether the step's result rests on a model's verdict: its own, or that of a step inside it that is no gate. */
export function asksModel(step: StepDocument, cards: Cards): boolean {
  if (step.verify) return own(cards, step.verify.card)?.asksModel ?? false;

  return step.parallel?.some((child) => !child.gate && asksModel(child, cards)) ?? false;
}

/** The gate's level, without looking at its card. A card that asks a model makes it `model_assisted`. */
export function levelOf(step: StepDocument): Level {
  return step.gate?.level ?? (isHumanGate(step) ? "human_oracle" : "hard_gate");
}

export function enforcementOf(gate: GateDocument): Enforcement {
  return gate.enforcement ?? (gate.level === "advisory_signal" ? "advisory" : "blocking");
}

function distinct(names: string | readonly string[] | undefined): string[] {
  return [...new Set(listOf(names))];
}
