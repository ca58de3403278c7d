import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, messageOf, type Problem, ProvisoError } from "../../core/error.ts";
import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import { forwardedRequestTask } from "../../store/service/jobs.ts";
import type { ForwardedReply } from "../../store/shared.ts";
import type { Lease, Shared, Store } from "../../store/store.ts";
import type { JobHandler, Service } from "../service.ts";
import { type Acting, type Someone, through, upon } from "./acting.ts";

/** What one process asks of a process of the runner that holds a run. */
export interface Question {
  readonly who: Someone;
  readonly run: string;
  readonly matter: string;
  readonly given: unknown;
}

/** `unheard`: nobody has acted on it, or ever will. `unanswered`: somebody may have. */
export type Outcome = { readonly view: unknown } | "unheard" | "unanswered";

interface Said {
  readonly view?: unknown;
  readonly error?: { code: ErrorCode; message: string; problems: readonly Problem[] };
}

/** How soon an ask must be taken. Then how long its taker may still record, and how long the asker waits. */
const takeMs = 5000;
const recordMs = 15_000;
const answerMs = 25_000;
const longestPollMs = 50;

/** Throws what the holder threw. */
export async function ask(
  service: Service,
  shared: Shared,
  runner: string,
  question: Question,
): Promise<Outcome> {
  if (!(await shared.runners.listLiveRoles()).some((live) => live.runner === runner)) return "unheard";

  const id = `ask ${randomUUID()}`;
  const report = (error: unknown): void => service.log.error({ error: messageOf(error) }, "an ask broke off");

  const found = await exchange(shared, id, runner, question).catch(report);
  const forgetting = shared.forwardedRequests.forget(id).catch(report);

  // Whoever is told to look at the run must find there all that will ever come of the ask.
  if (!found) return forgetting.then(() => "unanswered");
  service.track(forgetting);

  return found === "unheard" ? found : outcomeOf(found);
}

async function exchange(
  shared: Shared,
  id: string,
  runner: string,
  question: Question,
): Promise<ForwardedReply | "unheard" | undefined> {
  await shared.forwardedRequests.post(JSON.stringify(question), takeMs, {
    task: forwardedRequestTask(runner),
    key: id,
    payload: { id },
  });

  const prompt = await awaitReply(shared, id, takeMs);
  if (prompt) return prompt;

  return (await shared.forwardedRequests.withdraw(id)) ? "unheard" : awaitReply(shared, id, answerMs);
}

async function awaitReply(shared: Shared, id: string, ms: number): Promise<ForwardedReply | undefined> {
  for (let pauseMs = 5, until = Date.now() + ms; Date.now() < until; pauseMs *= 1.3) {
    await sleep(Math.min(pauseMs, longestPollMs));

    const found = await shared.forwardedRequests.findReply(id);
    if (found) return found;
  }

  return undefined;
}

function outcomeOf({ reply, bytes }: ForwardedReply): Outcome {
  const { view, error }: Said = parseExact(reply);
  if (error) throw new ProvisoError(error.code, error.message, error.problems);

  return { view: bytes ?? view };
}

type Answering = (acting: Acting, question: Question) => Promise<unknown>;

/** Answers the asks for this runner's runs, each as the principal who asked. */
export function asksFor(shared: Shared, answer: Answering): JobHandler {
  return {
    name: forwardedRequestTask(shared.runner()),

    async run(service, payload, job) {
      const lease = job.lease ?? (await shared.lease());
      const id = String(payload.id);
      const text = await shared.forwardedRequests.take(id, randomUUID(), lease, recordMs);
      if (text === undefined) return;

      const question: Question = JSON.parse(text);
      const reply = await upon(service, question.who, question.run)
        .then((acting) => answer({ ...acting, ws: through(acting.ws, fenced(id, lease)) }, question))
        .then(replyWith, (error: unknown) => refusalWith(service, error));

      await shared.forwardedRequests.answer(id, reply);
    },
  };
}

/** A taker that was slow or paused must not record what its asker has since given up on. */
function fenced(id: string, lease: Lease): (store: Store) => Store {
  return (store) => ({
    ...store,
    commit: (changes) => store.commit({ lease, ...changes, forwardedRequest: id }),
  });
}

function replyWith(view: unknown): ForwardedReply {
  return view instanceof Uint8Array
    ? { reply: "{}", bytes: view }
    : { reply: stringifyExact({ view } satisfies Said), bytes: null };
}

function refusalWith({ ws }: Service, thrown: unknown): ForwardedReply {
  const { code, message, problems } =
    thrown instanceof ProvisoError ? thrown : new ProvisoError("INTERNAL", messageOf(thrown));
  const error = { code, message: message.replaceAll(`${ws.dir}/`, ""), problems };

  return { reply: JSON.stringify({ error } satisfies Said), bytes: null };
}
