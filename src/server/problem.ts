import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { ProvisoError } from "../core/error.ts";
import { brokenRuleOf, remediationFor, statusOf, wyrdCodeOf } from "./problem-table.ts";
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

/** A fault of the server or its disk. What it says is for the operator's log alone. */
export function isFault(thrown: unknown): boolean {
  return !(thrown instanceof ProvisoError) || thrown.code === "INTERNAL" || thrown.code.startsWith("STORE_");
}

/** `dir` is the served folder, whose place on the server is none of a client's business. */
export function problemOf(thrown: unknown, codes: Route["codes"], dir: string): ProblemDocument {
  const error = isFault(thrown) ? withheld(thrown) : (thrown as ProvisoError);
  const wyrd = codes === "wyrd" ? wyrdCodeOf(error) : undefined;
  const status = statusOf(error.code);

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
    details: problems.length > 0 ? { ...brokenRuleOf(error), problems } : {},
    remediation: remediationFor(status),
  };
}

function withheld(thrown: unknown): ProvisoError {
  return thrown instanceof ProvisoError && thrown.code !== "INTERNAL"
    ? new ProvisoError(thrown.code, "The server cannot use its store.")
    : new ProvisoError("INTERNAL", "Something unexpected happened in the server.");
}
