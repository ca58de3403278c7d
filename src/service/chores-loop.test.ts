import { expect, test } from "vitest";
import { choreLoop } from "./chores-loop.ts";

test("a wake during a turn or a pause brings another turn, and a failed turn ends nothing", async () => {
  const stop = new AbortController();
  const reported = [];
  const turns = [
    () => loop.wake(),
    () => setTimeout(loop.wake),
    () => {
      setTimeout(loop.wake);
      throw new Error("failed");
    },
    () => setTimeout(() => stop.abort()),
  ];

  async function turn() {
    turns.shift()();
    return Number.POSITIVE_INFINITY;
  }

  const loop = choreLoop({ name: "a", turn }, { stopping: stop.signal }, (error) =>
    reported.push(error.message),
  );
  await loop.run();

  expect([turns, reported]).toEqual([[], ["failed"]]);
}, 20_000);
