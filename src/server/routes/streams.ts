// Routes that stream: a run's events, and an attempt's output.
import { ReadableStream } from "node:stream/web";
import * as z from "zod";
import { ProvisoError } from "../../core/error.ts";
import { type EventBatch, followRun } from "../../service/runs/events.ts";
import { openRunRequest } from "../../service/runs/principal-scope.ts";
import { readServedLog } from "../../service/runs/relayed-bytes.ts";
import { defineRoute, type Route, readsRuns } from "../route.ts";

const heartbeatMs = 10_000;
const tokenCheckMs = 1000;
export const maxTailBytes = 1024 * 1024;

const eventsType = "text/event-stream";
const bytesType = "application/octet-stream";

const count = z.coerce.number().int().min(0);

export const streamRoutes: readonly Route[] = [
  defineRoute({
    ...readsRuns,
    path: "/v1/runs/{run}/events",
    summary: "Follow a run's journal, from Last-Event-ID on",
    query: z.strictObject({ until: z.enum(["now", "stop"]).optional() }),
    reply: eventsType,
    async handle(call) {
      const {
        service,
        principal,
        params: { run = "" },
        query,
      } = call;
      const after = count.safeParse(call.header("last-event-id") ?? 0).data;
      if (after === undefined)
        throw new ProvisoError("REQUEST_INVALID", "Last-Event-ID must be the id of an event.");

      const news = await followRun(service, principal, run, { after, ...query });

      return createStreamResponse(
        eventsType,
        encodeServerSentEvents(news, call.request.signal, () => call.stillAuthorized()),
      );
    },
  }),
  defineRoute({
    ...readsRuns,
    path: "/v1/runs/{run}/log/{attempt}",
    summary: "Read what an attempt printed, or a part of it",
    query: z.strictObject({
      offset: count.optional(),
      length: count.optional(),
      tail: count.min(1).max(maxTailBytes).optional(),
    }),
    reply: bytesType,
    handle: async ({ service, principal, params: { run = "", attempt = "" }, query }) =>
      createStreamResponse(
        bytesType,
        await readServedLog(await openRunRequest(service, principal, run), attempt, query),
      ),
  }),
];

/** Streams with back-pressure: a piece is read only when the client has taken the one before. */
export function createStreamResponse(type: string, pieces: AsyncIterable<Uint8Array>): Response {
  const headers = { "content-type": type, "cache-control": "no-store", "x-accel-buffering": "no" };

  return new Response(ReadableStream.from(pieces), { headers });
}

async function* encodeServerSentEvents(
  all: AsyncIterable<EventBatch>,
  gone: AbortSignal,
  stillAuthorized: () => Promise<boolean>,
): AsyncIterable<Uint8Array> {
  let sentAt = 0;
  let checkedAt = Date.now();

  for await (const news of all) {
    if (gone.aborted) return;
    if (news === "end") return yield Buffer.from("event: end\ndata: {}\n\n");

    if (news.length > 0 || Date.now() - checkedAt > tokenCheckMs) {
      if (!(await stillAuthorized())) return;
      checkedAt = Date.now();
    }

    if (news.length > 0 || Date.now() - sentAt > heartbeatMs) {
      yield Buffer.from(
        news.map(({ seq, body }) => `id: ${seq}\ndata: ${body}\n\n`).join("") || ": alive\n\n",
      );
      sentAt = Date.now();
    }
  }
}
