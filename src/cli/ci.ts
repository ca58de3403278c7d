// The work of `proviso ci`: judges the pull request, and writes the reports that a CI service shows.
import { writeFile } from "node:fs/promises";
import { errorMessage, ProvisoError } from "../core/error.ts";
import { type CiOptions, judgePullRequest } from "../project/ci/ci.ts";
import type { CiView } from "../project/ci/views.ts";
import { abortOnInterrupt } from "./interrupt.ts";
import type { Invocation } from "./invocation.ts";
import { formatCodeQuality, formatWorkflowCommand, renderCi, renderCiSummary } from "./render/ci.ts";

export interface CiFlags extends Omit<CiOptions, "signal"> {
  readonly summary?: string;
  readonly github?: boolean;
  readonly codeQuality?: string;
}

export async function runCi(invocation: Invocation, flags: CiFlags): Promise<CiView> {
  const { summary, github, codeQuality, ...options } = flags;
  const view = await judgePullRequest(invocation.path(), {
    ...options,
    signal: options.checks ? abortOnInterrupt() : undefined,
  });

  await invocation.show(view, renderCi);
  if (github) await invocation.out.lines(view.annotations.map(formatWorkflowCommand));
  if (summary) await writeReport(invocation.path(summary), renderCiSummary(view), "a");
  if (codeQuality) await writeReport(invocation.path(codeQuality), formatCodeQuality(view.annotations), "w");

  return view;
}

function writeReport(file: string, text: string, flag: "a" | "w"): Promise<void> {
  return writeFile(file, text, { flag }).catch((error: unknown) => {
    throw new ProvisoError("USAGE", `${file} cannot be written (${errorMessage(error)}). Name another file.`);
  });
}
