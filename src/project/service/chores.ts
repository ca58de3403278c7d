import { triggers } from "./bindings/chore.ts";
import { executionQueue } from "./executions/queue.ts";
import { outbox } from "./outbox/chore.ts";
import { runsChore } from "./runs/chore.ts";
import type { Chore } from "./service.ts";

/** All that a server does unasked. */
export const chores: readonly Chore[] = [executionQueue, triggers, outbox, runsChore];
