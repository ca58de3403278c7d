// Turns a thrown error into the problem document (RFC 9457) that a client gets.
import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { ProvisoError } from "../core/error.ts";
import { findBrokenRule, findHttpStatus, findRemediation, findWyrdCode } from "./problem-table.ts";
import type { Route } from "./route.ts";

export const problemType = "application/problem+json";

/** RFC 9457. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string(),
  details: z.record(z.string(), z.unknown()),
  remediation: z.string(),
});

export type ProblemDocument = z.infer<typeof problemSchema>;

/** Whether the server or its store failed. The message then goes only to the operator's log. */
export function isServerError(thrown: unknown): boolean {
  return !(thrown instanceof ProvisoError) || thrown.code === "INTERNAL" || thrown.code.startsWith("STORE_");
}

/** `dir` is the served folder. Its absolute path is removed from messages. */
export function toProblemDocument(thrown: unknown, codes: Route["codes"], dir: string): ProblemDocument {
  const error = isServerError(thrown) ? hideDetails(thrown) : (thrown as ProvisoError);
  const wyrd = codes === "wyrd" ? findWyrdCode(error) : undefined;
  const status = findHttpStatus(error.code);

  const relative = (text: string): string =>
    dir === "/" ? text : text.replaceAll(`${dir}/`, "").replaceAll(dir, "the project");

  const problems = error.problems.map(({ message, file, ...place }) => ({
    message: relative(message),
    ...(file !== undefined && { file: relative(file) }),
    ...place,
  }));

  return {
    type: wyrd ? `https://wyrd.dev/problems/${wyrd}` : `urn:proviso:problem:${error.code}`,
    title: STATUS_CODES[status] ?? "Error",
    status,
    detail: relative(error.message),
    code: wyrd ?? error.code,
    details: problems.length > 0 ? { ...findBrokenRule(error), problems } : {},
    remediation: findRemediation(status),
  };
}

function hideDetails(thrown: unknown): ProvisoError {
  return thrown instanceof ProvisoError && thrown.code !== "INTERNAL"
    ? new ProvisoError(thrown.code, "The server cannot use its store.")
    : new ProvisoError("INTERNAL", "Something unexpected happened in the server.");
}
