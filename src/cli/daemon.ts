import type { Workspace } from "../project/workspace.ts";
import { type ExitCode, exitCodes } from "./command.ts";
import { abortOnInterrupt } from "./interrupt.ts";
import type { Invocation } from "./invocation.ts";

/** Gives whether all the work in hand came to an end. */
type Stop = () => Promise<boolean>;

/** Keeps a server or a worker until Ctrl-C, and gives the exit code. */
export async function untilInterrupted(
  call: Invocation,
  start: (ws: Workspace, logTo: NodeJS.WriteStream) => Promise<Stop>,
): Promise<ExitCode> {
  const interrupted = new Promise<void>((resolve) => abortOnInterrupt(() => resolve()));
  const { locateWorkflow } = await import("../project/locate.ts");
  const { withoutServerSecrets } = await import("../service/runs/environment.ts");

  const ws = await call.open(locateWorkflow(call.path()).dir, withoutServerSecrets(process.env));
  // Losing the log's reader must not end the process.
  const logTo = process.stderr.on("error", () => {});
  const stop = await start(ws, logTo);
  await interrupted;

  // Work that would not end is taken up by another process, as after a crash.
  if (!(await stop())) process.exit(exitCodes.failed);

  // A log that nobody reads must not keep the process.
  setTimeout(() => process.exit(), 3000).unref();
  return exitCodes.succeeded;
}
