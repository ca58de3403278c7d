// How a command reaches the table of operations. It cannot tell whether the runs are here or on a server.

import type { ForegroundOptions } from "../project/commands/drive.ts";
import type { StartOptions } from "../project/commands/run.ts";
import { locateWorkflow } from "../project/locate.ts";
import {
  loadOperation,
  type OperationInput,
  type OperationName,
  type OperationOutput,
} from "../project/operations.ts";
import type { RunView } from "../project/views.ts";
import type { Workspace } from "../project/workspace.ts";

export interface RunsClient {
  call<Name extends OperationName>(
    name: Name,
    input: OperationInput<Name> & ForegroundOptions,
  ): Promise<OperationOutput<Name>>;
  /** Starts a run, and resolves when it stops. Locally, the file also decides which project is opened. */
  start(file: string | undefined, options: StartOptions): Promise<RunView>;
  /** Goes on after a decision. A server has resumed the run already, and must not do so twice. */
  proceed(run: string, watch: ForegroundOptions): Promise<RunView>;
  /** Rewrites a command that is advised, so that it acts on the same runs as this client. */
  adaptAdvice(command: string): string;
}

/** The runs of the project around the folder `start`. */
export function createLocalClient(open: (dir?: string) => Promise<Workspace>, start: string): RunsClient {
  let opened: Promise<Workspace> | undefined;
  const openOnce = (dir?: string): Promise<Workspace> => (opened ??= open(dir));

  const call: RunsClient["call"] = async (name, input) => {
    const [operation, ws] = await Promise.all([loadOperation(name), openOnce()]);

    return (await operation.perform(ws, { ...input })) as OperationOutput<typeof name>;
  };

  return {
    call,
    proceed: (run, watch) => call("resume", { run, ...watch }),
    adaptAdvice: (command) => command,

    async start(typed, options) {
      const { startRun } = await import("../project/commands/run.ts");
      const { dir, file } = locateWorkflow(start, typed);

      return startRun(await openOnce(dir), file, options);
    },
  };
}
