// `proviso worker`: runs jobs from the PostgreSQL queue.
import { InvalidArgumentError } from "commander";
import type { CommandDefinition } from "../command.ts";
import { runUntilInterrupted } from "../daemon.ts";
import { parsePositiveInteger } from "../flags.ts";

const defaultConcurrency = 10;
export const maxConcurrency = 256;

export const worker: CommandDefinition<{ readonly concurrency?: number }, []> = {
  name: "worker",
  summary: "do the work that servers have queued in PostgreSQL",
  examples: [
    ["worker", "take jobs from the database at PROVISO_DATABASE_URL"],
    ["worker --concurrency 32", "take more of them at once"],
  ],
  declare: (command) =>
    command.option(
      "--concurrency <count>",
      `how many jobs to do at once (default: ${defaultConcurrency})`,
      parseConcurrency,
    ),

  execute: (invocation, { concurrency = defaultConcurrency }) =>
    runUntilInterrupted(invocation, async (ws, logTo) => {
      const { startWorker } = await import("../../server/worker.ts");
      const { runner, stop } = await startWorker(ws, { concurrency, logTo });

      await invocation.show({ runner, concurrency }, () => [
        `Working on up to ${concurrency} jobs at once, until Ctrl-C.`,
      ]);

      return stop;
    }),
};

function parseConcurrency(value: string): number {
  if (parsePositiveInteger(value) > maxConcurrency)
    throw new InvalidArgumentError(`Give at most ${maxConcurrency}, and start more workers.`);

  return Number(value);
}
