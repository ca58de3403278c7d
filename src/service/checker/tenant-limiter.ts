import pLimit, { type LimitFunction } from "p-limit";
import { runUnlessAborted } from "../../core/concurrency.ts";
import { ProvisoError } from "../../core/error.ts";

export interface TenantLimits {
  readonly atOnce: number;
  readonly perTenant: number;
  readonly waitingPerTenant: number;
}

/**
 * Limits work in all and for each tenant. Only a tenant's own share joins the common queue, so one tenant's
 * backlog cannot hold up the others.
 */
export class TenantLimiter {
  readonly #tenants = new Map<string, { readonly limit: LimitFunction; waiting: number }>();
  readonly #common: LimitFunction;

  constructor(private readonly shares: TenantLimits) {
    this.#common = pLimit(shares.atOnce);
  }

  /** Runs `work` in the tenant's turn. Throws the signal's reason if it aborts first. */
  async run<T>(tenant: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const own = this.#tenants.get(tenant) ?? { limit: pLimit(this.shares.perTenant), waiting: 0 };
    this.#tenants.set(tenant, own);

    if (own.waiting >= this.shares.waitingPerTenant) {
      throw new ProvisoError(
        "SERVER_BUSY",
        "Too many of this tenant's checks are waiting. Try again, or use enqueue.",
      );
    }

    own.waiting++;
    const done = await runUnlessAborted(own.limit, signal, () =>
      runUnlessAborted(this.#common, signal, async () => {
        own.waiting--;
        return { value: await work() };
      }),
    );
    if (done) return done.value;

    own.waiting--;
    throw signal.reason;
  }
}
