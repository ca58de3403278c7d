import { ProvisoError } from "../../core/error.ts";

export interface Shares {
  readonly atOnce: number;
  readonly perTenant: number;
  readonly waitingPerTenant: number;
}

/** Shares a few places between tenants. A free one goes to the waiting tenant that holds the fewest. */
export class Turns {
  readonly #tenants = new Map<string, { held: number; readonly waiting: Set<() => void> }>();
  #held = 0;

  constructor(private readonly shares: Shares) {}

  async during<T>(tenant: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();

    const own = this.#tenants.get(tenant) ?? { held: 0, waiting: new Set() };
    if (own.waiting.size >= this.shares.waitingPerTenant) {
      throw new ProvisoError(
        "SERVER_BUSY",
        "Too many of this tenant's checks are waiting. Try again, or use enqueue.",
      );
    }
    this.#tenants.set(tenant, own);

    await new Promise<void>((resolve, reject) => {
      const giveUp = (): void => {
        own.waiting.delete(begin);
        reject(signal.reason);
      };
      const begin = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      };

      signal.addEventListener("abort", giveUp, { once: true });
      own.waiting.add(begin);
      this.#pass();
    });

    try {
      return await work();
    } finally {
      own.held -= 1;
      this.#held -= 1;
      // To the back, so that tenants who hold equally many take turns.
      this.#tenants.delete(tenant);
      this.#tenants.set(tenant, own);
      this.#pass();
    }
  }

  #pass(): void {
    const [next] = [...this.#tenants.values()]
      .filter(({ held, waiting }) => waiting.size > 0 && held < this.shares.perTenant)
      .sort((a, b) => a.held - b.held);
    const [begin] = next?.waiting ?? [];
    if (!next || !begin || this.#held >= this.shares.atOnce) return;

    next.waiting.delete(begin);
    next.held += 1;
    this.#held += 1;
    begin();
  }
}
