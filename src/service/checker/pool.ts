import type { CallAccount } from "../../agents/budgeted-calls.ts";
import { ProvisoError } from "../../core/error.ts";
import { WorkerPool } from "../../process/pool.ts";
import { holdingsOf, type Registry } from "../evidence/holdings.ts";
import { Checker } from "./checker.ts";
import type { Jobs } from "./jobs.ts";
import { valueIn } from "./protocol.ts";
import { Turns } from "./turns.ts";

export const requestDeadlineMs = 60_000;

const idleMs = 30_000;

export const judgingLimits = { atOnce: 16, perTenant: 10, waitingPerTenant: 256 };

// Judging can wait minutes for a model, so reading a card or a request has a lane of its own.
const judging = new Turns(judgingLimits);
const reading = new Turns({ atOnce: 4, perTenant: 2, waitingPerTenant: 256 });
const checkers = new WorkerPool(() => new Checker(), idleMs);

export interface Patience {
  /** It includes the wait for a free checker. */
  readonly deadlineMs?: number;
  readonly signal?: AbortSignal;
}

/** Does a job on another thread, with one tenant's holdings. Throws `EXECUTION_TIMED_OUT` past the deadline. */
export async function checkApart<Name extends keyof Jobs>(
  registry: Registry,
  tenant: string,
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  { deadlineMs = requestDeadlineMs, signal: outer }: Patience = {},
  account?: CallAccount,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  outer?.throwIfAborted();

  const stop = new AbortController();
  const relay = (): void => stop.abort(outer?.reason);
  const timer = setTimeout(() => stop.abort(timedOut(deadlineMs)), deadlineMs);
  outer?.addEventListener("abort", relay);

  try {
    const answer = await (name === "judge" ? judging : reading).during(tenant, stop.signal, async () => {
      stop.signal.throwIfAborted();

      return checkers.use((checker) =>
        checker.run(
          { kind: "job", name, input },
          { ...holdingsOf(registry, tenant), ...account },
          stop.signal,
        ),
      );
    });

    // A job that was stopped answers with what it had, which is no verdict.
    stop.signal.throwIfAborted();
    return valueIn(answer) as Awaited<ReturnType<Jobs[Name]>>;
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", relay);
  }
}

function timedOut(deadlineMs: number): ProvisoError {
  return new ProvisoError(
    "EXECUTION_TIMED_OUT",
    `The check did not end within ${deadlineMs / 1000} s. Give it less to do; a queued execution has longer.`,
  );
}
