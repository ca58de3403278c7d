// Compiles a step's `gate` into its definition in the plan, with every default filled in.

import { computeJsonDigest } from "../core/digest.ts";
import { parseDuration } from "../core/duration.ts";
import { getOwn } from "../core/json.ts";
import type { Enforcement, GateLevel } from "../gates/gate.ts";
import { parseSigners } from "../signatures/signers.ts";
import { isHumanGate, parseBind, toList } from "./document.ts";
import type { Approvers, GateDefinition, PinnedWorkflow } from "./plan.ts";
import type { GateDocument, StepDocument } from "./schema.ts";

export type PinnedCards = NonNullable<PinnedWorkflow["cards"]>;

export function compileGate(
  step: StepDocument,
  gate: GateDocument,
  cards: PinnedCards,
  signers: PinnedWorkflow["signers"] = {},
): Omit<GateDefinition, "validForMs"> {
  const level = gate.level ?? (asksModel(step, cards) ? "model_assisted" : resolveLevel(step));
  const grants = distinct(gate.grants);

  return {
    digest: computeJsonDigest({ id: step.id, gate }),
    level,
    enforcement: resolveEnforcement(gate),
    binds: toList(gate.binds).map(parseBind),
    dependsOn: distinct(gate.depends_on),
    grants,
    actors: gate.actors ?? ["human"],
    inherits: (level === "human_oracle" || grants.length > 0) && gate.inherit !== false,
    expiresOnChange: gate.expires_on_change ?? true,
    deadlineMs: parseDuration(gate.deadline ?? ""),
    approvers: gate.approvers && compileApprovers(gate.approvers, getOwn(signers, gate.approvers.signers)),
  };
}

/**
 * The shortest `valid_for` of a gate and its groups, because an expired group reruns the checks inside it.
 */
export function computeValidityMs(lineage: readonly StepDocument[]): number | undefined {
  const spans = lineage.flatMap(({ gate }) =>
    gate?.valid_for === undefined ? [] : (parseDuration(gate.valid_for) ?? 0),
  );

  return spans.length > 0 ? Math.min(...spans) : undefined;
}

/** A missing or invalid signers file lists nobody, so nobody can decide the gate. */
function compileApprovers(approvers: NonNullable<GateDocument["approvers"]>, text = ""): Approvers {
  const parsed = parseSigners(text);

  return {
    signers: "signers" in parsed ? parsed.signers : [],
    quorum: approvers.quorum ?? 1,
    excludesAuthors: approvers.exclude_authors ?? false,
    pushesProofs: approvers.push_proofs ?? false,
  };
}

/** Whether the step's result depends on a model's verdict: its own, or that of a non-gate step inside it. */
export function asksModel(step: StepDocument, cards: PinnedCards): boolean {
  if (step.verify) return getOwn(cards, step.verify.card)?.asksModel ?? false;

  return step.parallel?.some((child) => !child.gate && asksModel(child, cards)) ?? false;
}

/** The gate's level, without looking at its card. A card that asks a model makes it `model_assisted`. */
export function resolveLevel(step: StepDocument): GateLevel {
  return step.gate?.level ?? (isHumanGate(step) ? "human_oracle" : "hard_gate");
}

export function resolveEnforcement(gate: GateDocument): Enforcement {
  return gate.enforcement ?? (gate.level === "advisory_signal" ? "advisory" : "blocking");
}

function distinct(names: string | readonly string[] | undefined): string[] {
  return [...new Set(toList(names))];
}
