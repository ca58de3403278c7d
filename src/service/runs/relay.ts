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
import type { Service } from "../service.ts";
import { cancelServed, respondAndResume, resumeServed } from "./commands.ts";
import { type ForwardedRequest, forwardRequest } from "./forward.ts";
import { hasHandlers, refuseIfHandlerIsDue, withoutFutileResume } from "./handlers.ts";
import {
  isElsewhere,
  openRunRequest,
  type Requester,
  type RunRequest,
  scopeWorkspace,
  scopeWorkspaceToRun,
} from "./principal-scope.ts";

export async function performServed<Name extends OperationName>(
  service: Service,
  principal: Requester,
  name: Name,
  input: AnyInput,
): Promise<OperationOutput<Name>> {
  const { run, ...given }: Record<string, unknown> = input;
  const operation = await loadOperation(name);

  if (typeof run === "string" && operation.relay) {
    // A decision without `seen` has seen at most what was recorded when it arrived. That is noted here,
    // because the run's own runner may take it up only after a rival decision.
    if (name === "decide")
      given.seen ??= (await (await service.ws.openEngine()).store.head(projectJournal))?.count ?? 0;

    return relay(await openRunRequest(service, principal, run), name, given);
  }

  const ws =
    typeof run === "string"
      ? await scopeWorkspaceToRun(service, principal, run)
      : scopeWorkspace(service, principal);

  return (await operation.perform(ws, input)) as OperationOutput<Name>;
}

/** `given` is the input without its run. It and the output cross the database, as JSON or as bytes. */
export async function relay<Name extends OperationName>(
  request: RunRequest,
  name: Name,
  given: AnyInput,
): Promise<OperationOutput<Name>> {
  const output = isElsewhere(request)
    ? forwardToRunner(request, request.runner, name, given)
    : performHere(request, name, given);

  return (await output) as OperationOutput<Name>;
}

async function forwardToRunner(
  request: RunRequest,
  runner: string,
  name: OperationName,
  given: AnyInput,
): Promise<unknown> {
  const { service, who, ws, run } = request;
  const { shared } = service;
  const outcome = shared
    ? await forwardRequest(service, shared, runner, { who, run, operation: name, given })
    : "untaken";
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
    operation.performWithoutRunner?.(ws, { ...given, run }, runner) ?? performHere(request, name, given);

  return fallback.catch((error: unknown) => {
    if (!(error instanceof ProvisoError && error.code === "RUN_ELSEWHERE")) throw error;

    throw new ProvisoError(
      "RUNNER_UNAVAILABLE",
      `Run ${run} works in the folder of the runner ${runner}, which does not answer, and its files are not ` +
        "knowable from here. Nothing was recorded. Start `proviso worker` in that folder, then try again.",
    );
  });
}

/** The runner's side. It never passes the request on. */
export async function answerHere(
  request: RunRequest,
  { operation, given }: ForwardedRequest,
): Promise<unknown> {
  const name = operationNames.find((known) => known === operation);
  if (name) return performHere(request, name, given as AnyInput);

  throw new ProvisoError(
    "RUNNER_UNAVAILABLE",
    "The run's runner has an older proviso, which cannot do this. Upgrade it.",
  );
}

/** A server drives runs in the background, so it has its own way to resume and to cancel one. */
async function performHere(request: RunRequest, name: OperationName, given: AnyInput): Promise<unknown> {
  if (name === "cancel") return cancelServed(request);
  if (name === "resume") {
    await refuseIfHandlerIsDue(request);
    return resumeServed(request, given);
  }

  const operation = await loadOperation(name);
  const input = { ...given, run: request.run };
  if (operation.relay !== "records" || (await hasHandlers(request)))
    return withoutFutileResume(request, await operation.perform(request.ws, input));

  return respondAndResume(
    request,
    async (ws) => (await operation.perform(ws, input)) as { next: readonly string[] },
  );
}
