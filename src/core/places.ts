/** Lets a few work at once. The others wait, and go in the order in which they came. */
export class Places {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** `false` if `signal` was aborted first. Whoever gets a place must `leave` it. */
  async take(signal?: AbortSignal): Promise<boolean> {
    if (signal?.aborted) return false;

    if (this.#free > 0) {
      this.#free--;

      return true;
    }

    return new Promise((resolve) => {
      const giveUp = (): void => {
        this.#waiting.delete(enter);
        resolve(false);
      };
      const enter = (): void => {
        this.#waiting.delete(enter);
        signal?.removeEventListener("abort", giveUp);
        resolve(true);
      };

      this.#waiting.add(enter);
      signal?.addEventListener("abort", giveUp, { once: true });
    });
  }

  leave(): void {
    const [next] = this.#waiting;

    if (next) next();
    else this.#free++;
  }
}
