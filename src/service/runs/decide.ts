import type { DecisionKind } from "../../gates/gate.ts";
import { projectJournal } from "../../journal/row.ts";
import type { DecideOptions } from "../../project/commands/decide.ts";
import type { DecisionView } from "../../project/views.ts";
import type { Service } from "../service.ts";
import type { Someone } from "./acting.ts";
import { atHolder } from "./relay.ts";

/**
 * A request without `seen` has seen at most what was recorded when it arrived. That is noted here, because the
 * run's own runner may take it up only after a rival decision.
 */
export async function decideServed(
  service: Service,
  principal: Someone,
  run: string,
  request: DecideOptions & { readonly gate: string; readonly decision: DecisionKind },
): Promise<DecisionView> {
  const { store } = await service.ws.site();
  const seen = request.seen ?? (await store.head(projectJournal))?.count ?? 0;

  return atHolder(service, principal, run, "decide", { ...request, seen });
}
