import { bindingTables } from "./bindings.ts";
import { cardTables } from "./cards.ts";
import { executionTables } from "./executions.ts";
import { groupTables } from "./groups.ts";
import { outboxTables } from "./outbox.ts";
import { runTables } from "./runs.ts";
import { sampleTables } from "./samples.ts";
import { tokenTables } from "./tokens.ts";
import { traceTables } from "./traces.ts";

/** Entry N takes the tables from format N to N + 1. Once released, an entry never changes. */
export const migrations: readonly (readonly string[])[] = [
  [
    ...cardTables,
    ...executionTables,
    ...traceTables,
    ...tokenTables,
    ...bindingTables,
    ...sampleTables,
    ...groupTables,
    ...outboxTables,
    ...runTables,
  ],
];
