// The status of a binding, as the API shows it.

import { ProvisoError } from "../../core/error.ts";
import { type BindingRow, findBinding } from "../../store/service/bindings.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import { uidPattern } from "../cards/envelope.ts";
import { loadVerifier } from "../cards/targets.ts";
import type { Principal, Service } from "../service.ts";
import { type BindingDefinition, parseDefinition } from "./definition.ts";

export interface BindingStatus {
  readonly binding_id: string;
  readonly owner_card_uid: string;
  readonly card_uid: string;
  readonly verifier_card_uid: string;
  readonly active: boolean;
  readonly readiness: "ready" | "baseline_not_ready" | "verifier_unavailable";
  readonly next_run_at: string | null;
  readonly last_activated_at: string | null;
  readonly last_execution_id: string | null;
  readonly group_end?: {
    readonly after: string;
    readonly order_by?: string;
    readonly sources: BindingDefinition["sources"];
  };
}

export async function readBindingStatus(
  service: Service,
  { tenant }: Principal,
  id: string,
): Promise<BindingStatus> {
  if (!uidPattern.test(id.toLowerCase()))
    throw new ProvisoError(
      "IDENTIFIER_INVALID",
      "A binding's id is a UUIDv7. Take it from its owner card's status.",
    );

  const row = await findBinding(service.tables, tenant, id.toLowerCase());
  if (!row)
    throw new ProvisoError(
      "BINDING_NOT_FOUND",
      `There is no binding ${id}. Take its id from its owner card's status.`,
    );

  const { trigger, sources, orderBy } = parseDefinition(row);

  return {
    binding_id: row.id,
    owner_card_uid: row.owner_uid,
    card_uid: row.card_uid,
    verifier_card_uid: row.verifier_uid,
    active: row.active === 1,
    readiness: await checkReadiness(service, row),
    next_run_at: formatTime(row.next_run_at),
    last_activated_at: formatTime(row.last_activated_at),
    last_execution_id: row.last_execution_id,
    ...(trigger?.kind === "group_end" && {
      group_end: { after: trigger.after, ...(orderBy && { order_by: orderBy }), sources },
    }),
  };
}

async function checkReadiness(service: Service, row: BindingRow): Promise<BindingStatus["readiness"]> {
  try {
    const { verifier } = await loadVerifier(service, row.tenant, row.verifier_uid);

    return lacksBaseline(verifier) ? "baseline_not_ready" : "ready";
  } catch (error) {
    if (error instanceof ProvisoError && error.code === "CARD_INVALID") return "verifier_unavailable";
    throw error;
  }
}

function lacksBaseline({ requirements }: Verifier): boolean {
  return requirements.some(
    ({ check }) => check.kind === "drift" && check.drift.signal.kind === "Distribution" && !check.baseline,
  );
}

function formatTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}
