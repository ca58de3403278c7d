import { triggers } from "./bindings/chore.ts";
import { executionQueue } from "./executions/queue.ts";
import { outbox } from "./outbox/chore.ts";
import { runsChore } from "./runs/chore.ts";
import type { Chore } from "./service.ts";
import { workersChore } from "./workers-chore.ts";

/** All that a server does unasked. On a shared store, workers do most of it. */
export function choresOf(isShared: boolean): readonly Chore[] {
  return isShared ? [workersChore(), runsChore] : [executionQueue, triggers, outbox, runsChore];
}
