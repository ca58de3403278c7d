import { drainTimes } from "./queue.ts";

// How fast more workers empty one database's queue. It has no target, so `npm run bench` leaves it out.
const count = 10_000;

for (const workers of [1, 2, 4]) {
  const { ms, baselineMs } = await drainTimes({ count, rounds: 1, workers, concurrency: 10 });
  const rate = (time: number): number => Math.round((count / time) * 1000);

  console.log(`${workers} at work: ${rate(ms)} verifications a second, or ${rate(baselineMs)} empty jobs`);
}
