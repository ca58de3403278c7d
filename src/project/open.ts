import type { Handler } from "../actions/action.ts";
import type { DecisionKind } from "../gates/gate.ts";
import type { Answer, Reply } from "../journal/events.ts";
import { type AnswerOptions, answerCallback } from "./commands/answer.ts";
import { cancelRun } from "./commands/cancel.ts";
import { type DecideOptions, decide } from "./commands/decide.ts";
import { type ResolveOptions, resolveStep } from "./commands/resolve.ts";
import { type Retrying, resumeRun } from "./commands/resume.ts";
import { type Choosing, type StartOptions, startRun } from "./commands/run.ts";
import { existingFolder, findProject } from "./locate.ts";
import { audit } from "./queries/audit.ts";
import { type AuthorizeOptions, authorizeOperation } from "./queries/authorize.ts";
import { status } from "./queries/status.ts";
import type { RunChoice } from "./runs/select.ts";
import type { AuditView, AuthorizationView, DecisionView, RunView } from "./views.ts";
import { openWorkspace } from "./workspace.ts";

export type { Handler, HandlerContext } from "../actions/action.ts";

export interface OpenOptions {
  /** The project's folder. Without it, the nearest project from the current folder up. */
  readonly dir?: string;
  /** The functions that `call` steps name. */
  readonly handlers?: Readonly<Record<string, Handler>>;
}

/** Each method does what the command of its name does, and gives what that prints with `--json`. */
export interface Project {
  /** `workflow` is a path from the project's folder, or the workflow itself. */
  run(workflow?: string | object, options?: Omit<StartOptions, "onProgress">): Promise<RunView>;
  resume(options?: RunChoice & Choosing & Retrying & { readonly signal?: AbortSignal }): Promise<RunView>;
  status(options?: RunChoice): Promise<RunView>;
  decide(gate: string, decision: DecisionKind, options?: DecideOptions): Promise<DecisionView>;
  authorize(operation: string, options?: AuthorizeOptions): Promise<AuthorizationView>;
  answer(step: string, answer: Reply, options?: AnswerOptions): Promise<RunView>;
  resolve(step: string, answer: Answer, options?: ResolveOptions): Promise<RunView>;
  cancel(options?: RunChoice): Promise<RunView>;
  audit(options?: RunChoice): Promise<AuditView>;
  close(): Promise<void>;
}

/**
 * Opens a project. Who acts is read from the environment, as for the command line.
 *
 * ```ts
 * const project = await open({ dir, handlers: { notify: async (input) => send(input) } });
 * const view = await project.run("proviso.yaml", { inputs: { version: "2.0.0" } });
 * await project.close();
 * ```
 */
export async function open(options: OpenOptions = {}): Promise<Project> {
  const dir = options.dir === undefined ? findProject(".") : existingFolder(options.dir);
  const ws = openWorkspace({ dir, handlers: options.handlers });

  return {
    run: (workflow = "proviso.yaml", given) => startRun(ws, workflow, given),
    resume: (given) => resumeRun(ws, choiceFrom(given)),
    status: (given) => status(ws, choiceFrom(given)),
    decide: (gate, decision, given) => decide(ws, gate, decision, given),
    authorize: (operation, given) => authorizeOperation(ws, operation, given),
    answer: (step, answer, given) => answerCallback(ws, step, answer, choiceFrom(given)),
    resolve: (step, answer, given) => resolveStep(ws, step, answer, given),
    cancel: (given) => cancelRun(ws, choiceFrom(given)),
    audit: (given) => audit(ws, choiceFrom(given)),
    close: () => ws.close(),
  };
}

/** `cancel(view.run)` from JavaScript must not fall on the newest run instead. */
function choiceFrom<T extends RunChoice>(given: T | undefined): T | RunChoice | undefined {
  return typeof given === "string" ? { run: given } : given;
}
