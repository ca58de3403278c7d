import type { Answer, Site } from "./site.ts";
import type { Limit } from "./stated.ts";

export const [KiB, MiB] = [2 ** 10, 2 ** 20];

/** One limit, and how to bring the product an input of any size that counts against it. */
export interface Trial {
  readonly limit: Limit;
  /** What real work usually brings. Ten times this must be accepted. */
  readonly usual: number;
  /** The code, if there is one, and the cause. */
  readonly refusal: RegExp;
  /** The limit is a time, which must pass before the refusal can come. */
  readonly waits?: true;
  /** The limit shows only once that much work is done, so the refusal gets six times the patience. */
  readonly works?: true;
  bring(size: number, site: Site): Promise<Answer>;
}

export function times<T>(length: number, item: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => item(index));
}

export function nested(depth: number): string {
  return "[".repeat(depth) + "]".repeat(depth);
}

/** The JSON of what `make` builds around a filler, `size` bytes in all. */
export function sized(size: number, make: (filler: string) => unknown): string {
  return JSON.stringify(make("a".repeat(size - JSON.stringify(make("")).length)));
}

/** The refusal of a limit that cuts its input short and goes on. */
export const cut = /^It was cut\.$/;

/** For such a limit: success counts as acceptance only if nothing was left out. */
export function unlessCut(answer: Answer, isWhole: (text: string) => boolean): Answer {
  return !answer.accepted || isWhole(answer.text)
    ? answer
    : { ...answer, accepted: false, text: "It was cut." };
}
