import type { Workspace } from "../project/workspace.ts";
import type { Desk } from "./desk.ts";
import type { Invocation } from "./invocation.ts";

/** The project in this folder. Each use case is loaded when it is first used. */
export function localDesk(call: Invocation): Desk {
  let opened: Promise<Workspace> | undefined;

  function open(dir?: string): Promise<Workspace> {
    opened ??= call.open(dir);
    return opened;
  }

  function here<Rest extends unknown[], View>(
    load: () => Promise<(ws: Workspace, ...rest: Rest) => Promise<View>>,
  ): (...rest: Rest) => Promise<View> {
    return async (...rest) => {
      const [useCase, ws] = await Promise.all([load(), open()]);
      return useCase(ws, ...rest);
    };
  }

  const resume = here(async () => (await import("../project/commands/resume.ts")).resumeRun);

  return {
    async start(typed, options) {
      const { locateWorkflow } = await import("../project/locate.ts");
      const { startRun } = await import("../project/commands/run.ts");
      const { dir, file } = locateWorkflow(call.path(), typed);

      return startRun(await open(dir), file, options);
    },

    resume,
    proceed: (run, watch) => resume({ run, ...watch }),
    status: here(async () => (await import("../project/queries/status.ts")).status),
    runs: here(async () => (await import("../project/queries/runs.ts")).listRuns),
    why: here(async () => (await import("../project/queries/why.ts")).why),
    diff: here(async () => (await import("../project/queries/diff.ts")).diff),
    log: here(async () => (await import("../project/queries/log.ts")).log),
    runToDecide: here(async () => (await import("../project/commands/decide.ts")).runToDecide),
    decide: here(async () => (await import("../project/commands/decide.ts")).decide),
    authorize: here(async () => (await import("../project/queries/authorize.ts")).authorizeOperation),
    resolve: here(async () => (await import("../project/commands/resolve.ts")).resolveStep),
    answer: here(async () => (await import("../project/commands/answer.ts")).answerCallback),
    cancel: here(async () => (await import("../project/commands/cancel.ts")).cancelRun),
    spending: here(async () => (await import("../project/queries/budget.ts")).spending),
    setBudget: here(async () => (await import("../project/commands/set-budget.ts")).setBudget),
    settle: here(async () => (await import("../project/commands/settle-call.ts")).settleCall),
    audit: here(async () => (await import("../project/queries/audit.ts")).audit),
    export: here(async () => (await import("../project/queries/export.ts")).exportRun),
  };
}
