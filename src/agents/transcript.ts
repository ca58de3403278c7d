import { stringifyExact } from "../core/exact-json.ts";
import type { Json } from "../core/json.ts";

/** The size limit for the start of a transcript, and separately for its end. */
export const half = 4 * 1024 * 1024;

/**
 * A turn's events as JSON Lines. A long transcript keeps its start and its end, and says how many events it
 * omits.
 */
export class Transcript {
  readonly #head: string[] = [];
  readonly #tail = new Map<number, string>();
  #headSize = 0;
  #tailSize = 0;
  #count = 0;

  readonly note = (event: Json): void => {
    const line = formatLine(event);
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
    const gap = events > 0 ? [formatLine({ type: "omitted", events })] : [];

    return [...this.#head, ...gap, ...this.#tail.values()].join("");
  }

  #dropOldest(): void {
    const oldest = this.#count - this.#tail.size;

    this.#tailSize -= Buffer.byteLength(this.#tail.get(oldest) ?? "");
    this.#tail.delete(oldest);
  }
}

/** An event is kept whole or omitted, because truncating it could leave half of a secret unmasked. */
function formatLine(event: Json): string {
  try {
    const line = `${stringifyExact(event)}\n`;
    if (Buffer.byteLength(line) <= half) return line;
  } catch {
    // The event is nested too deeply to serialize, so it is omitted.
  }

  return formatLine({ type: "omitted", events: 1 });
}
