import { pathsReadBy } from "../card/reads.ts";
import type { VerifierStep } from "../card/verifier.ts";
import type { StepResult } from "../result.ts";
import { attempted } from "./attempts.ts";
import { provenanceOf, ready } from "./call.ts";
import { captured } from "./capture.ts";
import { comparerFor } from "./compare.ts";
import { type Execution, type Gap, gravest, inconclusive } from "./execution.ts";
import { read } from "./read.ts";

/** Runs or skips a step, and records how it ended for later steps and checks to read. */
export async function runStep(execution: Execution, step: VerifierStep): Promise<StepResult> {
  const { id } = step;
  const barred = await barOf(execution, step);
  const call = ready(execution, step.action, { id });

  if (barred || "gap" in call) {
    // A false `when` is how a card guards an optional input, so only a failed earlier step takes precedence
    // over it.
    const broken = "gap" in call && (!barred || readsBrokenStep(execution, step)) ? [call] : [];
    const { gap, reason } = gravest([...(barred ? [barred] : []), ...broken]) as Gap;
    execution.steps.set(id, { gap, reason: `the step ${id} was skipped: ${reason}`, ran: false });

    return { id, status: "skipped", attempts: 0, duration_ms: 0, reason };
  }

  const startedAt = performance.now();
  const answer = await attempted(call, step, execution.host);
  const common = {
    attempts: answer.attempts,
    duration_ms: Math.round(performance.now() - startedAt),
    provenance: provenanceOf(execution, step.action, id),
    ...(call.toolCalls?.length ? { tool_calls: call.toolCalls } : {}),
  };

  if ("fault" in answer) {
    execution.steps.set(id, { ...inconclusive(`the step ${id} failed: ${answer.fault}`), ran: true });
    return { id, status: "failed", ...common, reason: answer.fault };
  }

  execution.steps.set(id, { output: answer.value, sources: call.sources });
  const output = captured(execution.verifier, answer.value);

  return { id, status: "succeeded", ...(output === undefined ? {} : { output }), ...common };
}

async function barOf(execution: Execution, { when }: VerifierStep): Promise<Gap | undefined> {
  if (!when) return undefined;

  const found = read(execution, when.path);
  if ("gap" in found) return found;

  const { outcome, reason } = (await comparerFor(when))(found.value);
  if (outcome === "passed") return undefined;
  if (outcome === "failed")
    return { gap: "not_applicable", reason: `its condition on ${when.path.text} is false` };

  const why = execution.verifier.capture === "full" ? `: ${reason}` : "";

  return inconclusive(`its condition on ${when.path.text} cannot be evaluated${why}`);
}

function readsBrokenStep(execution: Execution, { action }: VerifierStep): boolean {
  return pathsReadBy(action).some((path) => {
    const ended = path.root === "output" ? execution.steps.get(path.step) : undefined;
    return ended !== undefined && "gap" in ended && ended.gap === "inconclusive";
  });
}
