// Loads an execution's result for the page that shows a verdict.

import { ProvisoError } from "../../core/error.ts";
import type { VerdictWithEvidence } from "../../project/queries/verdict/evidence.ts";
import { getSlot } from "../../verifiers/read-evidence.ts";
import { openEvidence } from "../evidence/open.ts";
import { openTenantData } from "../evidence/tenant-data.ts";
import type { Principal, Service } from "../service.ts";
import { loadTargets } from "./perform.ts";
import { readExecutionState } from "./state.ts";

/** An execution's result, with its evidence as the tenant holds it. */
export async function loadJudgedExecution(
  service: Service,
  principal: Principal,
  id: string,
): Promise<VerdictWithEvidence> {
  const { tenant } = principal;
  const { result, status } = await readExecutionState(service, principal, id);
  if (!result) throw new ProvisoError("EVIDENCE_NOT_FOUND", `The execution is ${status}, and has no result.`);

  const cards = { verifier_card_uid: result.verifier.uid ?? "", card_uid: result.subject.uid ?? "" };

  return {
    result,

    async open(slot, declaration) {
      const { card } = await loadTargets(service, tenant, { ...cards, inputs: {} });

      return openEvidence(getSlot(card.verifier, slot), declaration, openTenantData(service, tenant));
    },
  };
}
