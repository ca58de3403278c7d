import { stringifyExact } from "../core/exact-json.ts";
import type { Json } from "../core/json.ts";

export const half = 4 * 1024 * 1024;

/** A turn's events as JSON Lines. A long one keeps its start and its end, and counts what is left out. */
export class Transcript {
  readonly #head: string[] = [];
  readonly #tail = new Map<number, string>();
  #headSize = 0;
  #tailSize = 0;
  #count = 0;

  readonly note = (event: Json): void => {
    const line = lineOf(event);
    const size = Buffer.byteLength(line);
    const index = this.#count++;

    if (index === this.#head.length && this.#headSize + size <= half) {
      this.#head.push(line);
      this.#headSize += size;
      return;
    }

    this.#tail.set(index, line);
    this.#tailSize += size;
    while (this.#tailSize > half) this.#dropOldest();
  };

  get text(): string {
    const events = this.#count - this.#head.length - this.#tail.size;
    const gap = events > 0 ? [lineOf({ type: "omitted", events })] : [];

    return [...this.#head, ...gap, ...this.#tail.values()].join("");
  }

  #dropOldest(): void {
    const oldest = this.#count - this.#tail.size;

    this.#tailSize -= Buffer.byteLength(this.#tail.get(oldest) ?? "");
    this.#tail.delete(oldest);
  }
}

/** An event is kept whole or not at all, since a cut could leave half of a secret unmasked. */
function lineOf(event: Json): string {
  try {
    const line = `${stringifyExact(event)}\n`;
    if (Buffer.byteLength(line) <= half) return line;
  } catch {
    // Nested too deeply to write.
  }

  return lineOf({ type: "omitted", events: 1 });
}
