import type { CallAccount } from "../../agents/budgeted-calls.ts";
import { ProvisoError } from "../../core/error.ts";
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
const idle = new Map<Checker, NodeJS.Timeout>();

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
      const checker = takeChecker();

      return checker
        .run({ kind: "job", name, input }, { ...holdingsOf(registry, tenant), ...account }, stop.signal)
        .finally(() => idle.set(checker, setTimeout(retire, idleMs, checker).unref()));
    });

    // A job that was stopped answers with what it had, which is no verdict.
    stop.signal.throwIfAborted();
    return valueIn(answer) as Awaited<ReturnType<Jobs[Name]>>;
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", relay);
  }
}

/** The one that rested least, so that those which a burst added can retire. */
function takeChecker(): Checker {
  for (const [checker, timer] of [...idle].reverse()) {
    clearTimeout(timer);
    idle.delete(checker);
    if (checker.isAlive) return checker;
  }

  return new Checker();
}

function retire(checker: Checker): void {
  idle.delete(checker);
  checker.end();
}

function timedOut(deadlineMs: number): ProvisoError {
  return new ProvisoError(
    "EXECUTION_TIMED_OUT",
    `The check did not end within ${deadlineMs / 1000} s. Give it less to do; a queued execution has longer.`,
  );
}
