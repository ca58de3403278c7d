import { InvalidArgumentError } from "commander";
import { type Definition, exitCodes } from "../command.ts";
import { positiveInteger } from "../flags.ts";
import { abortOnInterrupt } from "../interrupt.ts";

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

  async act(call, { concurrency = usualConcurrency }) {
    const interrupted = new Promise<void>((resolve) => abortOnInterrupt(() => resolve()));
    const { locateWorkflow } = await import("../../project/locate.ts");
    const { withoutServerSecrets } = await import("../../project/service/runs/environment.ts");
    const { work } = await import("../../server/work.ts");

    const ws = await call.open(locateWorkflow(call.path()).dir, withoutServerSecrets(process.env));
    // Losing the log's reader must not end the worker.
    const { runner, stop } = await work(ws, { concurrency, logTo: process.stderr.on("error", () => {}) });

    await call.show({ runner, concurrency }, () => [
      `Working on up to ${concurrency} jobs at once, until Ctrl-C.`,
    ]);
    await interrupted;

    // Work that would not end is taken over by another worker, as after a crash.
    if (!(await stop())) process.exit(exitCodes.failed);

    // A log that nobody reads must not keep the process.
    setTimeout(() => process.exit(), 3000).unref();
    return exitCodes.succeeded;
  },
};

function jobCount(value: string): number {
  if (positiveInteger(value) > mostConcurrency)
    throw new InvalidArgumentError(`Give at most ${mostConcurrency}, and start more workers.`);

  return Number(value);
}
