// Runs `serve` or `worker` until a signal stops it.
import type { Workspace } from "../project/workspace.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { abortOnInterrupt } from "./interrupt.ts";
import type { Invocation } from "./invocation.ts";

/** Resolves to whether all running work finished in time. */
type StopDaemon = () => Promise<boolean>;

/** Starts a server or a worker, stops it on Ctrl-C, and returns the exit code. */
export async function runUntilInterrupted(
  invocation: Invocation,
  start: (ws: Workspace, logTo: NodeJS.WriteStream) => Promise<StopDaemon>,
): Promise<ExitCode> {
  const interrupted = new Promise<void>((resolve) => abortOnInterrupt(() => resolve()));
  const { locateWorkflow } = await import("../project/locate.ts");
  const { withoutServerSecrets } = await import("../service/runs/environment.ts");

  const ws = await invocation.open(locateWorkflow(invocation.path()).dir, withoutServerSecrets(process.env));
  // Losing the log's reader must not end the process.
  const logTo = process.stderr.on("error", () => {});
  const stop = await start(ws, logTo);
  await interrupted;

  // Another process recovers the unfinished work, as it would after a crash.
  if (!(await stop())) process.exit(exitCodes.failed);

  // A blocked write to the log must not keep the process alive.
  setTimeout(() => process.exit(), 3000).unref();
  return exitCodes.succeeded;
}
