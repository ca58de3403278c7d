// File stamps: the metadata that tells, without reading a file, that it has not changed.

/** Identifies a version of a file. Unlike `mtimeMs`, `ctimeMs` cannot be set by a program. */
export interface FileStamp {
  readonly size: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly ino: number;
  readonly dev: number;
}

export const stampNumbers = 5;

export function stampToNumbers({ size, mtimeMs, ctimeMs, ino, dev }: FileStamp): number[] {
  return [size, mtimeMs, ctimeMs, ino, dev];
}

/**
 * Reads five numbers from `at` on as a stamp. Past the end they are NaN, so that the stamp equals no other.
 */
export function stampFromNumbers(numbers: ArrayLike<number>, at: number): FileStamp {
  return {
    size: numbers[at] ?? Number.NaN,
    mtimeMs: numbers[at + 1] ?? Number.NaN,
    ctimeMs: numbers[at + 2] ?? Number.NaN,
    ino: numbers[at + 3] ?? Number.NaN,
    dev: numbers[at + 4] ?? Number.NaN,
  };
}

export function isSameStamp(a: FileStamp, b: FileStamp): boolean {
  return (
    a.ctimeMs === b.ctimeMs &&
    a.mtimeMs === b.mtimeMs &&
    a.size === b.size &&
    a.ino === b.ino &&
    a.dev === b.dev
  );
}

/**
 * The timestamp resolution: two writes this close together may get the same time. Some file systems count in
 * 2 s steps.
 */
export function timestampResolution(stamp: FileStamp): number {
  return stamp.ctimeMs % 1000 === 0 ? 2050 : 50;
}

/** Whether every write after `now` is sure to change the stamp. */
export function isSettled(stamp: FileStamp, now: number): boolean {
  // A write is stamped when it starts, so a large one is given time to end, at 100 MB/s.
  return now - stamp.ctimeMs > timestampResolution(stamp) + stamp.size / 100_000;
}
