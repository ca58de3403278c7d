import assert from "node:assert/strict";
import fc from "fast-check";
import { joined } from "./inputs.ts";
import { type Parser, type Target, target, unlessRefused } from "./target.ts";

const lengths = [1024, 4096, 16_384, 65_536, 262_144];

/** For 16 times the length, linear time grows by 16 and quadratic time by 256. */
const worstGrowth = 80;

/** Below this, the compiler and the collector are most of what is measured. */
const noticeableMs = 100;

/** Repeats a few pieces, side by side and nested, to ever greater lengths. */
export function staysLinear({ name, pieces, read }: Parser): Target {
  const part = joined(pieces, 3);
  const shapes = fc.noShrink(fc.tuple(part, part, part, part, part));

  return target(`${name}: takes linear time`, shapes, async ([head, open, middle, close, tail]) => {
    const cpuMs = async (length: number): Promise<number> => {
      const times = Math.floor((length - 64) / Math.max(open.length + close.length, 1));
      const text = head + open.repeat(times) + middle + close.repeat(times) + tail;
      const start = process.cpuUsage();
      await unlessRefused(() => read(text));
      const { user, system } = process.cpuUsage(start);

      return (user + system) / 1000;
    };
    const bestMs = async (length: number): Promise<number> =>
      Math.min(await cpuMs(length), await cpuMs(length), await cpuMs(length));

    for (const length of lengths) {
      if ((await cpuMs(length)) < noticeableMs) continue;

      const [before, after] = [await bestMs(length / 16), await bestMs(length)];
      assert(
        after < Math.max(noticeableMs, before * worstGrowth),
        `${length / 16} characters took ${before} ms, and ${length} took ${after} ms`,
      );
    }
  });
}
