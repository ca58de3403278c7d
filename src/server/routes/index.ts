import type { Route } from "../route.ts";
import { bindingRoutes } from "./bindings.ts";
import { cardRoutes } from "./cards.ts";
import { evidenceRoutes } from "./evidence.ts";
import { executionRoutes } from "./executions.ts";
import { runRoutes } from "./runs.ts";
import { sessionRoutes } from "./session.ts";

/** Every route of the API. */
export const routes: readonly Route[] = [
  ...bindingRoutes,
  ...cardRoutes,
  ...evidenceRoutes,
  ...executionRoutes,
  ...runRoutes,
  ...sessionRoutes,
];
