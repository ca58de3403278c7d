// Routes that run a verification, at once or through the queue, and report on it.
import * as z from "zod";
import { ProvisoError } from "../../core/error.ts";
import { enqueue, executeNow } from "../../service/executions/requests.ts";
import { readExecutionState } from "../../service/executions/state.ts";
import { findWyrdCode } from "../problem-table.ts";
import { defineRoute, type Route } from "../route.ts";
import { executionState, verificationRequest, verificationResult } from "./verification-schemas.ts";

export const executionRoutes: readonly Route[] = [
  defineRoute({
    method: "POST",
    path: "/v1/verification/execute",
    summary: "Judge evidence by a Verifier, and wait for the result",
    scope: "verifier:run",
    codes: "wyrd",
    body: verificationRequest,
    reply: verificationResult,
    handle: ({ service, principal, body }) => executeNow(service, principal, body),
  }),

  defineRoute({
    method: "POST",
    path: "/v1/verification/enqueue",
    summary: "Queue an execution; an Idempotency-Key header makes it safe to repeat",
    scope: "verifier:run",
    codes: "wyrd",
    body: verificationRequest,
    status: 202,
    reply: z.object({ execution_id: z.string() }),
    handle: async ({ service, principal, body, header }) => ({
      execution_id: await enqueue(service, principal, body, header("idempotency-key")),
    }),
  }),

  defineRoute({
    method: "GET",
    path: "/v1/verification/executions/{execution_id}",
    summary: "The state of an execution, and its result once it has one",
    scope: "cards:read",
    codes: "wyrd",
    reply: executionState,

    async handle({ service, principal, params }) {
      const state = await readExecutionState(service, principal, params.execution_id ?? "");
      if (!state.error) return state;

      const { code, message } = state.error;
      return { ...state, error: { code: findWyrdCode(new ProvisoError(code, message)) ?? code, message } };
    },
  }),
];
