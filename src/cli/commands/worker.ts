import { InvalidArgumentError } from "commander";
import type { Definition } from "../command.ts";
import { untilInterrupted } from "../daemon.ts";
import { positiveInteger } from "../flags.ts";

const usualConcurrency = 10;
export const mostConcurrency = 256;

export const worker: Definition<{ readonly concurrency?: number }, []> = {
  name: "worker",
  summary: "do the work that servers have queued in PostgreSQL",
  examples: [
    ["worker", "take jobs from the database at PROVISO_DATABASE_URL"],
    ["worker --concurrency 32", "take more of them at once"],
  ],
  declare: (command) =>
    command.option(
      "--concurrency <count>",
      `how many jobs to do at once (default: ${usualConcurrency})`,
      jobCount,
    ),

  act: (call, { concurrency = usualConcurrency }) =>
    untilInterrupted(call, async (ws, logTo) => {
      const { work } = await import("../../server/work.ts");
      const { runner, stop } = await work(ws, { concurrency, logTo });

      await call.show({ runner, concurrency }, () => [
        `Working on up to ${concurrency} jobs at once, until Ctrl-C.`,
      ]);

      return stop;
    }),
};

function jobCount(value: string): number {
  if (positiveInteger(value) > mostConcurrency)
    throw new InvalidArgumentError(`Give at most ${mostConcurrency}, and start more workers.`);

  return Number(value);
}
