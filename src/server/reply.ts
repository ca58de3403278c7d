// Writes JSON replies and problem documents.
import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { stringifyExact } from "../core/exact-json.ts";
import { type ProblemDocument, problemType } from "./problem.ts";

/** Replies hold users' and agents' text, which a browser must neither keep nor take for a page. */
export const inertHeaders = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** Straight to the socket: making a `Response` costs more than most routes' own work. */
export function sendJson(
  outgoing: ServerResponse,
  status: number,
  value: unknown,
  headers?: OutgoingHttpHeaders,
): void {
  const text = stringifyExact(value ?? {});

  outgoing.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(text),
    ...inertHeaders,
    ...headers,
  });
  outgoing.end(text);
}

export function sendProblem(outgoing: ServerResponse, problem: ProblemDocument): void {
  const { status } = problem;

  sendJson(outgoing, status, problem, {
    "content-type": problemType,
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...((status === 429 || status === 503) && { "retry-after": "1" }),
    ...(status === 408 && { connection: "close" }),
  });

  // Whatever still waits for the rest of an upload must learn that none will come.
  if (status === 408) outgoing.req.socket.once("close", () => outgoing.req.destroy(new Error("aborted")));
}

/** Sends a user's file so that a browser neither shows nor runs it, whatever it holds. */
export function createDownload(bytes: Uint8Array): Response {
  const headers = {
    "content-type": "application/octet-stream",
    "content-disposition": "attachment",
    "content-security-policy": "sandbox; default-src 'none'",
  };

  return new Response(bytes as Uint8Array<ArrayBuffer>, { headers });
}
