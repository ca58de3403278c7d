import type { Route } from "../route.ts";
import { bindingRoutes } from "./bindings.ts";
import { cardRoutes } from "./cards.ts";
import { evidenceRoutes } from "./evidence.ts";
import { executionRoutes } from "./executions.ts";
import { historyRoutes } from "./runs/history.ts";
import { inboxRoute } from "./runs/inbox.ts";
import { runRoutes } from "./runs.ts";
import { sessionRoutes } from "./session.ts";
import { verdictRoutes } from "./verdicts.ts";

/** Every route of the API. */
export const routes: readonly Route[] = [
  ...bindingRoutes,
  ...cardRoutes,
  ...evidenceRoutes,
  ...executionRoutes,
  ...runRoutes,
  ...historyRoutes,
  ...verdictRoutes,
  inboxRoute,
  ...sessionRoutes,
];
