import type { answerCallback } from "../project/commands/answer.ts";
import type { cancelRun } from "../project/commands/cancel.ts";
import type { decide, runToDecide } from "../project/commands/decide.ts";
import type { resolveStep } from "../project/commands/resolve.ts";
import type { Retrying } from "../project/commands/resume.ts";
import type { Choosing, Driving, StartOptions } from "../project/commands/run.ts";
import type { setBudget } from "../project/commands/set-budget.ts";
import type { settleCall } from "../project/commands/settle-call.ts";
import type { audit } from "../project/queries/audit.ts";
import type { authorizeOperation } from "../project/queries/authorize.ts";
import type { spending } from "../project/queries/budget.ts";
import type { diff } from "../project/queries/diff.ts";
import type { exportRun } from "../project/queries/export.ts";
import type { log } from "../project/queries/log.ts";
import type { listRuns } from "../project/queries/runs.ts";
import type { why } from "../project/queries/why.ts";
import type { RunChoice } from "../project/runs/select.ts";
import type { RunView } from "../project/views.ts";
import type { Workspace } from "../project/workspace.ts";

type At<UseCase> = UseCase extends (ws: Workspace, ...rest: infer Rest) => infer View
  ? (...rest: Rest) => View
  : never;

/** The use cases of runs, here or on a server. A command cannot tell which. */
export interface Desk {
  start(file: string | undefined, options: StartOptions): Promise<RunView>;
  resume(options: RunChoice & Driving & Choosing & Retrying): Promise<RunView>;
  /** Goes on after a decision. A server has resumed the run already, and must not do so twice. */
  proceed(run: string, watch: Driving): Promise<RunView>;
  status(choice: RunChoice): Promise<RunView>;
  readonly runs: At<typeof listRuns>;
  readonly why: At<typeof why>;
  readonly diff: At<typeof diff>;
  readonly log: At<typeof log>;
  readonly runToDecide: At<typeof runToDecide>;
  readonly decide: At<typeof decide>;
  readonly authorize: At<typeof authorizeOperation>;
  readonly resolve: At<typeof resolveStep>;
  readonly answer: At<typeof answerCallback>;
  readonly cancel: At<typeof cancelRun>;
  readonly spending: At<typeof spending>;
  readonly setBudget: At<typeof setBudget>;
  readonly settle: At<typeof settleCall>;
  readonly audit: At<typeof audit>;
  readonly export: At<typeof exportRun>;
}
