/** Tells an attempt to stop. An `AbortSignal` costs more than most calls do, so one is made only if asked for. */
export class Stop {
  #cause: { readonly reason: unknown } | undefined;
  #controller: AbortController | undefined;
  readonly #listeners: (() => void)[] = [];

  get reason(): unknown {
    return this.#cause?.reason;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#cause) this.#controller.abort(this.#cause.reason);

    return this.#controller.signal;
  }

  /** `listener` hears of it before any listener of the signal does. */
  onAbort(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** The first reason stands. */
  abort(reason: unknown): void {
    if (this.#cause) return;

    this.#cause = { reason };
    for (const listener of this.#listeners) listener();
    this.#controller?.abort(reason);
  }
}
