import { digestOfJson } from "../core/digest.ts";
import type { Enforcement, Level } from "../gates/gate.ts";
import { isHumanGate, listOf, parseBind } from "./document.ts";
import type { GateDefinition } from "./plan.ts";
import type { GateDocument, StepDocument } from "./schema.ts";

export function compileGate(step: StepDocument, gate: GateDocument): GateDefinition {
  const level = levelOf(step);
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
  };
}

export function levelOf(step: StepDocument): Level {
  return step.gate?.level ?? (isHumanGate(step) ? "human_oracle" : "hard_gate");
}

export function enforcementOf(gate: GateDocument): Enforcement {
  return gate.enforcement ?? (gate.level === "advisory_signal" ? "advisory" : "blocking");
}

function distinct(names: string | readonly string[] | undefined): string[] {
  return [...new Set(listOf(names))];
}
