import { ProvisoError } from "../../core/error.ts";
import { slotOf } from "../../verifiers/given.ts";
import { holdingsOf } from "../service/evidence/holdings.ts";
import { openEvidence } from "../service/evidence/open.ts";
import { targetsOf } from "../service/executions/perform.ts";
import { executionStateOf } from "../service/executions/state.ts";
import type { Principal, Service } from "../service/service.ts";
import type { Judged } from "./judged.ts";

/** An execution's result, with its evidence as the tenant holds it. */
export async function judgedExecution(service: Service, principal: Principal, id: string): Promise<Judged> {
  const { tenant } = principal;
  const { result, status } = await executionStateOf(service, principal, id);
  if (!result) throw new ProvisoError("EVIDENCE_NOT_FOUND", `The execution is ${status}, and has no result.`);

  const cards = { verifier_card_uid: result.verifier.uid ?? "", card_uid: result.subject.uid ?? "" };

  return {
    result,

    async open(slot, declaration) {
      const { card } = await targetsOf(service, tenant, { ...cards, inputs: {} });

      return openEvidence(slotOf(card.verifier, slot), declaration, holdingsOf(service, tenant));
    },
  };
}
