import type { CallAccount } from "../../agents/budgeted-calls.ts";
import { type ErrorCode, messageOf, type Problem, ProvisoError } from "../../core/error.ts";
import type { Holdings } from "../evidence/holdings.ts";
import type { Jobs } from "./jobs.ts";

/** An error loses its class on the way between threads. */
export type Answer =
  | { readonly value: unknown }
  | { readonly message: string; readonly code?: ErrorCode; readonly problems?: readonly Problem[] };

/** What a job can ask of the main thread. */
export type Requests = Holdings & CallAccount;

export type ToChecker =
  | { readonly kind: "job"; readonly name: keyof Jobs; readonly input: unknown }
  | { readonly kind: "held"; readonly id: number; readonly answer: Answer }
  | { readonly kind: "stop" };

export type FromChecker =
  | { readonly kind: "ask"; readonly id: number; readonly method: keyof Requests; readonly argument: unknown }
  | { readonly kind: "done"; readonly answer: Answer };

export function answerOf(work: Promise<unknown>): Promise<Answer> {
  return work.then(
    (value) => ({ value }),
    (error: unknown) => ({
      message: messageOf(error),
      ...(error instanceof ProvisoError && { code: error.code, problems: error.problems }),
    }),
  );
}

export function valueIn(answer: Answer): unknown {
  if ("value" in answer) return answer.value;

  throw answer.code
    ? new ProvisoError(answer.code, answer.message, answer.problems)
    : new Error(answer.message);
}
