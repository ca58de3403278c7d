// The list of the API's routes.
import type { Route } from "../route.ts";
import { bindingRoutes } from "./bindings.ts";
import { cardRoutes } from "./cards.ts";
import { evidenceRoutes } from "./evidence.ts";
import { executionRoutes } from "./executions.ts";
import { loadOperationRoutes } from "./operations.ts";
import { sessionRoutes } from "./session.ts";
import { streamRoutes } from "./streams.ts";
import { verdictRoutes } from "./verdicts.ts";

/** Every route of the API. */
export async function loadRoutes(): Promise<readonly Route[]> {
  return [
    ...bindingRoutes,
    ...cardRoutes,
    ...evidenceRoutes,
    ...executionRoutes,
    ...(await loadOperationRoutes()),
    ...streamRoutes,
    ...verdictRoutes,
    ...sessionRoutes,
  ];
}
