// The `code.run` tool, which lets a card's agent run Python in the sandbox.

import pLimit from "p-limit";
import type { Fallible } from "../../core/result.ts";
import { type AgentTool, buildParameters, maxResultBytes, measureJson } from "./tool.ts";
import type { AgentWorkspace } from "./workspace.ts";

export const limits = { callMs: 10_000, totalMs: 60_000 };

interface CodeOutput {
  readonly value: string;
  readonly value_truncated: boolean;
  readonly output: string;
}

export function createCodeTool({ inputs, work }: AgentWorkspace, signal: AbortSignal): AgentTool {
  const files = new Map([...inputs].map(([path, { bytes }]) => [path, bytes]));
  let leftMs = limits.totalMs;
  const oneAtATime = pLimit(1);

  async function run(source: string): Promise<Fallible<CodeOutput>> {
    if (leftMs <= 0)
      return { fault: `The ${limits.totalMs / 1000} s that this step has for code are used up.` };

    const { runSnippet } = await import("../sandbox/run.ts");
    const began = performance.now();
    const timeoutMs = Math.ceil(Math.min(limits.callMs, leftMs));
    const ran = await runSnippet({ source, files, work, timeoutMs, signal });
    leftMs -= performance.now() - began;

    return "fault" in ran ? ran : { value: truncateToFit(ran.value) };
  }

  return {
    description:
      "Runs a subset of Python with no network or packages, and gives the repr of the last expression and " +
      "what was printed. pathlib reads /inputs, and reads and writes /work. Only /work lasts between calls.",
    parameters: buildParameters({ source: { type: "string" } }, ["source"]),

    // Calls run one at a time, because they share /work and one time limit.
    run: (args) => oneAtATime(run, String(args.source)),
  };
}

function truncateToFit(ran: CodeOutput): CodeOutput {
  if (measureJson(ran) <= maxResultBytes) return ran;

  const shorter = (text: string): string => text.slice(0, text.length * 0.8).toWellFormed();

  return ran.output.length > ran.value.length
    ? truncateToFit({ ...ran, output: `${shorter(ran.output)}\n[output cut]` })
    : truncateToFit({ ...ran, value: shorter(ran.value), value_truncated: true });
}
