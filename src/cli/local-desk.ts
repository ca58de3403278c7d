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

  const resume = here(async () => (await import("../project/resume.ts")).resumeRun);

  return {
    async start(typed, options) {
      const { locateWorkflow } = await import("../project/locate.ts");
      const { startRun } = await import("../project/run.ts");
      const { dir, file } = locateWorkflow(call.path(), typed);

      return startRun(await open(dir), file, options);
    },

    resume,
    proceed: (run, watch) => resume({ run, ...watch }),
    status: here(async () => (await import("../project/status.ts")).status),
    runs: here(async () => (await import("../project/runs.ts")).listRuns),
    why: here(async () => (await import("../project/why.ts")).why),
    diff: here(async () => (await import("../project/diff.ts")).diff),
    log: here(async () => (await import("../project/log.ts")).log),
    runToDecide: here(async () => (await import("../project/decide.ts")).runToDecide),
    decide: here(async () => (await import("../project/decide.ts")).decide),
    authorize: here(async () => (await import("../project/authorize.ts")).authorizeOperation),
    resolve: here(async () => (await import("../project/resolve.ts")).resolveStep),
    answer: here(async () => (await import("../project/answer.ts")).answerCallback),
    cancel: here(async () => (await import("../project/cancel.ts")).cancelRun),
    spending: here(async () => (await import("../project/budget/budget.ts")).spending),
    setBudget: here(async () => (await import("../project/budget/set.ts")).setBudget),
    settle: here(async () => (await import("../project/budget/settle.ts")).settleCall),
    audit: here(async () => (await import("../project/audit.ts")).audit),
    export: here(async () => (await import("../project/export.ts")).exportRun),
  };
}
