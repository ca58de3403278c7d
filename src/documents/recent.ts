/** The most recently used values, up to a total weight. The newest is kept whatever it weighs. */
export class Recent<T> {
  readonly #entries = new Map<string, { value: T; weight: number }>();
  #room: number;

  constructor(maxWeight: number) {
    this.#room = maxWeight;
  }

  get(key: string): T | undefined {
    const entry = this.#entries.get(key);
    if (entry === undefined) return undefined;

    this.#entries.delete(key);
    this.#entries.set(key, entry);

    return entry.value;
  }

  set(key: string, value: T, weight: number): void {
    this.#forget(key);
    this.#room -= weight;

    for (const oldest of this.#entries.keys()) {
      if (this.#room >= 0) break;
      this.#forget(oldest);
    }

    this.#entries.set(key, { value, weight });
  }

  #forget(key: string): void {
    this.#room += this.#entries.get(key)?.weight ?? 0;
    this.#entries.delete(key);
  }
}
