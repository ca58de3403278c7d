// Performs an operation for a server's principal. One that needs a run's files is passed to the runner that has
// them, so that any server answers for any run.
import { ProvisoError } from "../../core/error.ts";
import { projectJournal } from "../../journal/row.ts";
import type { AnyInput } from "../../project/operations/define.ts";
import {
  loadOperation,
  type OperationName,
  type OperationOutput,
  operationNames,
} from "../../project/operations.ts";
import { selectRun } from "../../project/runs/select.ts";
import type { Service } from "../service.ts";
import { type Acting, actingAs, actingOn, isElsewhere, type Someone, upon } from "./acting.ts";
import { ask, type Question } from "./ask.ts";
import { cancelServed, resumeServed, sayAndResume } from "./drive.ts";

export async function performServed<Name extends OperationName>(
  service: Service,
  principal: Someone,
  name: Name,
  input: AnyInput,
): Promise<OperationOutput<Name>> {
  const { run, ...given }: Record<string, unknown> = input;
  const operation = await loadOperation(name);

  if (typeof run === "string" && operation.relay) {
    // A decision without `seen` has seen at most what was recorded when it arrived. That is noted here,
    // because the run's own runner may take it up only after a rival decision.
    if (name === "decide")
      given.seen ??= (await (await service.ws.site()).store.head(projectJournal))?.count ?? 0;

    return relay(await upon(service, principal, run), name, given);
  }

  const ws = typeof run === "string" ? await actingOn(service, principal, run) : actingAs(service, principal);

  return (await operation.perform(ws, input)) as OperationOutput<Name>;
}

/** `given` is the input without its run. It and the output cross the database, as JSON or as bytes. */
export async function relay<Name extends OperationName>(
  acting: Acting,
  name: Name,
  given: AnyInput,
): Promise<OperationOutput<Name>> {
  const output = isElsewhere(acting)
    ? askRunner(acting, acting.holder, name, given)
    : performHere(acting, name, given);

  return (await output) as OperationOutput<Name>;
}

async function askRunner(
  acting: Acting,
  runner: string,
  name: OperationName,
  given: AnyInput,
): Promise<unknown> {
  const { service, who, ws, run } = acting;
  const { shared } = service;
  const outcome = shared ? await ask(service, shared, runner, { who, run, matter: name, given }) : "unheard";
  if (typeof outcome === "object") return outcome.view;

  const operation = await loadOperation(name);

  if (outcome === "unanswered" && operation.relay === "records") {
    throw new ProvisoError(
      "RUNNER_UNAVAILABLE",
      `This request was passed to the runner ${runner} and no answer came, so it may or may not have been recorded. ` +
        `Look at run ${run} before you send it again.`,
    );
  }

  const fallback =
    operation.performWithoutRunner?.(ws, { ...given, run }, runner) ?? performHere(acting, name, given);

  return fallback.catch((error: unknown) => {
    if (!(error instanceof ProvisoError && error.code === "RUN_ELSEWHERE")) throw error;

    throw new ProvisoError(
      "RUNNER_UNAVAILABLE",
      `Run ${run} works in the folder of the runner ${runner}, which does not answer, and its files are not ` +
        "knowable from here. Nothing was recorded. Start `proviso worker` in that folder, then try again.",
    );
  });
}

/** The runner's side. It never passes the question on. */
export async function answerHere(acting: Acting, { matter, given }: Question): Promise<unknown> {
  const name = operationNames.find((known) => known === matter);
  if (name) return performHere(acting, name, given as AnyInput);

  throw new ProvisoError(
    "RUNNER_UNAVAILABLE",
    "The run's runner has an older proviso, which cannot do this. Upgrade it.",
  );
}

/** A server drives runs in the background, so it has its own way to resume and to cancel one. */
async function performHere(acting: Acting, name: OperationName, given: AnyInput): Promise<unknown> {
  if (name === "resume") return resumeServed(acting, given);
  if (name === "cancel") return cancelServed(acting);

  const operation = await loadOperation(name);
  const input = { ...given, run: acting.run };
  if (operation.relay !== "records" || (await needsItsProgram(acting)))
    return operation.perform(acting.ws, input);

  return sayAndResume(
    acting,
    async (ws) => (await operation.perform(ws, input)) as { next: readonly string[] },
  );
}

/** The handlers of `call` steps live in the program that started the run, so only that program can resume it. */
async function needsItsProgram({ ws, run }: Acting): Promise<boolean> {
  const { plan } = (await selectRun(ws, { run })).state;

  return [...plan.byId.values()].some(({ action }) => action?.kind === "call");
}
