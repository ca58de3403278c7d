// Checks a request against its Verifier before anything is stored or judged.

import { ProvisoError } from "../../core/error.ts";
import { listAgentCalls } from "../../verifiers/card/reads.ts";
import type { Slot, Verifier } from "../../verifiers/card/verifier.ts";
import { checkRoutes } from "../../verifiers/execute/host.ts";
import { createEvidence, getSlot } from "../../verifiers/read-evidence.ts";
import type { Declaration } from "../../verifiers/result.ts";
import { checkSizes, tooLargeError } from "../evidence/limits.ts";
import type { Principal } from "../service.ts";
import type { VerificationRequest } from "./work.ts";

const kindsBySlot: Readonly<Record<Slot["type"], readonly Declaration["kind"][]>> = {
  json: ["json"],
  group: ["json"],
  media: ["file", "artifact"],
  trace: ["trace"],
  samples: [],
};

/** The quick checks. `admitValues` does the slow ones. */
export function admit(verifier: Verifier, request: VerificationRequest, principal: Principal): void {
  if ([...verifier.slots.values()].some(({ type }) => type === "samples")) {
    throw new ProvisoError(
      "INPUT_UNSUPPORTED",
      `${verifier.ref.name} is a drift Verifier, which runs only on a schedule. Bind it with runs_on.`,
    );
  }

  for (const [name, declaration] of Object.entries(request.inputs)) {
    admitDeclaration(name, getSlot(verifier, name), declaration);
  }
  checkSizes(Object.values(request.inputs).filter((declaration) => declaration.kind === "file"));

  if (request.execution_route_overrides) admitRoutes(verifier, request.execution_route_overrides);
  if (!principal.scopes.includes("tool:invoke")) refuseTools(verifier);
}

/** Validates JSON inputs against their slots' schemas, which can be slow. */
export async function admitValues(verifier: Verifier, { inputs }: VerificationRequest): Promise<void> {
  for (const [name, declaration] of Object.entries(inputs)) {
    if (declaration.kind === "json") await createEvidence(verifier, name, declaration.value);
  }
}

function admitDeclaration(name: string, slot: Slot, declaration: Declaration): void {
  const kinds = kindsBySlot[slot.type];
  if (!kinds.includes(declaration.kind)) {
    throw invalid(`The slot ${name} takes an input of kind ${kinds.join(" or ")}, not ${declaration.kind}.`);
  }
  if (declaration.kind !== "file" || slot.type !== "media") return;

  if (!slot.formats.includes(declaration.format)) {
    throw invalid(`The slot ${name} takes ${slot.formats.join(", ")}, not ${declaration.format}.`);
  }
  if (slot.maxBytes !== undefined && declaration.size_bytes > slot.maxBytes) {
    throw tooLargeError(`The slot ${name} takes at most ${slot.maxBytes} bytes. Give a smaller file.`);
  }
}

function admitRoutes(
  verifier: Verifier,
  routes: NonNullable<VerificationRequest["execution_route_overrides"]>,
): void {
  const fault = checkRoutes(verifier, routes);
  if (fault) throw invalid(fault);

  if (Object.values(routes).some(({ kind }) => kind === "native")) {
    throw invalid("A server does not run the native route. Name an entry of its agents as the deployment.");
  }
}

function refuseTools(verifier: Verifier): void {
  const user = listAgentCalls(verifier).find(({ call }) => call.agent.tools.length > 0);
  if (!user) return;

  throw new ProvisoError(
    "SCOPE_MISSING",
    `The agent of ${user.id} uses tools, which needs the scope tool:invoke. Use a token that has it.`,
  );
}

function invalid(message: string): ProvisoError {
  return new ProvisoError("EVIDENCE_INVALID", message);
}
