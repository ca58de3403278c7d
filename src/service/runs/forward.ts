// Forwards a request through the database to the runner that holds the run, and answers such requests.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, errorMessage, type LocatedDiagnostic, ProvisoError } from "../../core/error.ts";
import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import { forwardedRequestTask } from "../../store/service/jobs.ts";
import type { ForwardedReply } from "../../store/shared.ts";
import type { Lease, Shared, Store } from "../../store/store.ts";
import type { JobHandler, Service } from "../service.ts";
import { openRunRequest, type Requester, type RunRequest, wrapStore } from "./principal-scope.ts";

/** An operation on a run, for a process of the run's own runner to perform. */
export interface ForwardedRequest {
  readonly who: Requester;
  readonly run: string;
  readonly operation: string;
  readonly given: unknown;
}

/** `untaken`: nobody has acted on it, or ever will. `unanswered`: somebody may have. */
export type ForwardResult = { readonly view: unknown } | "untaken" | "unanswered";

interface ReplyBody {
  readonly view?: unknown;
  readonly error?: { code: ErrorCode; message: string; problems: readonly LocatedDiagnostic[] };
}

/** How soon a request must be taken, how long its taker may then commit, and how long the sender waits. */
const takeMs = 5000;
const recordMs = 15_000;
const answerMs = 25_000;
const longestPollMs = 50;

/** Forwards the request and waits for the reply. If the runner threw an error, so does this. */
export async function forwardRequest(
  service: Service,
  shared: Shared,
  runner: string,
  request: ForwardedRequest,
): Promise<ForwardResult> {
  if (!(await shared.runners.listLiveRoles()).some((live) => live.runner === runner)) return "untaken";

  const id = `ask ${randomUUID()}`;
  const report = (error: unknown): void =>
    service.log.error({ error: errorMessage(error) }, "a forwarded request broke off");

  const found = await exchange(shared, id, runner, request).catch(report);
  const forgetting = shared.forwardedRequests.forget(id).catch(report);

  // Wait until the request is deleted, so that nothing more is recorded after the caller is told to check the run.
  if (!found) return forgetting.then(() => "unanswered");
  service.track(forgetting);

  return found === "untaken" ? found : parseReply(found);
}

async function exchange(
  shared: Shared,
  id: string,
  runner: string,
  request: ForwardedRequest,
): Promise<ForwardedReply | "untaken" | undefined> {
  await shared.forwardedRequests.post(JSON.stringify(request), takeMs, {
    task: forwardedRequestTask(runner),
    key: id,
    payload: { id },
  });

  const prompt = await awaitReply(shared, id, takeMs);
  if (prompt) return prompt;

  return (await shared.forwardedRequests.withdraw(id)) ? "untaken" : awaitReply(shared, id, answerMs);
}

async function awaitReply(shared: Shared, id: string, ms: number): Promise<ForwardedReply | undefined> {
  for (let pauseMs = 5, until = Date.now() + ms; Date.now() < until; pauseMs *= 1.3) {
    await sleep(Math.min(pauseMs, longestPollMs));

    const found = await shared.forwardedRequests.findReply(id);
    if (found) return found;
  }

  return undefined;
}

function parseReply({ reply, bytes }: ForwardedReply): ForwardResult {
  const { view, error }: ReplyBody = parseExact(reply);
  if (error) throw new ProvisoError(error.code, error.message, error.problems);

  return { view: bytes ?? view };
}

type AnswerRequest = (runRequest: RunRequest, request: ForwardedRequest) => Promise<unknown>;

/** Answers requests forwarded to this runner, each as the principal who sent it. */
export function createForwardedRequestHandler(shared: Shared, answer: AnswerRequest): JobHandler {
  return {
    name: forwardedRequestTask(shared.runner()),

    async run(service, payload, job) {
      const lease = job.lease ?? (await shared.lease());
      const id = String(payload.id);
      const text = await shared.forwardedRequests.take(id, randomUUID(), lease, recordMs);
      if (text === undefined) return;

      const request: ForwardedRequest = JSON.parse(text);
      const reply = await openRunRequest(service, request.who, request.run)
        .then((runRequest) =>
          answer({ ...runRequest, ws: wrapStore(runRequest.ws, fenceCommits(id, lease)) }, request),
        )
        .then(toReply, (error: unknown) => toErrorReply(service, error));

      await shared.forwardedRequests.answer(id, reply);
    },
  };
}

/** Fences commits, so that a slow or paused process cannot record a request that its sender has given up on. */
function fenceCommits(id: string, lease: Lease): (store: Store) => Store {
  return (store) => ({
    ...store,
    commit: (changes) => store.commit({ lease, ...changes, forwardedRequest: id }),
  });
}

function toReply(view: unknown): ForwardedReply {
  return view instanceof Uint8Array
    ? { reply: "{}", bytes: view }
    : { reply: stringifyExact({ view } satisfies ReplyBody), bytes: null };
}

function toErrorReply({ ws }: Service, thrown: unknown): ForwardedReply {
  const { code, message, problems } =
    thrown instanceof ProvisoError ? thrown : new ProvisoError("INTERNAL", errorMessage(thrown));
  const error = { code, message: message.replaceAll(`${ws.dir}/`, ""), problems };

  return { reply: JSON.stringify({ error } satisfies ReplyBody), bytes: null };
}
