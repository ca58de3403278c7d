// Maps an Idempotency-Key to one run id.

import { ProvisoError } from "../../core/error.ts";
import { newRunId } from "../../project/commands/run.ts";
import { claimRunKey, type KeyUse } from "../../store/service/idempotency-keys.ts";
import type { Service } from "../service.ts";

/** The id is durable before the run is, so every repeat of the request means the same run, even after a crash. */
export async function claimRunId({ tables }: Service, use: KeyUse): Promise<string> {
  const { run, digest } = await tables.write((writer) => claimRunKey(writer, use, newRunId()));
  if (digest === use.digest) return run;

  throw new ProvisoError(
    "IDEMPOTENCY_CONFLICT",
    "This Idempotency-Key was first used with another request. Nothing was started. Use a new key for each run.",
  );
}
