// Runs a linked Verifier card on one set of evidence and produces a verdict. It reaches models and
// documents through the `ExecutionHost`, runs code in the sandbox, and stores nothing.

import pLimit, { type LimitFunction } from "p-limit";
import type { Verifier } from "../card/verifier.ts";
import type { Evidence } from "../evidence.ts";
import type { Outcome, RequirementResult, StepResult } from "../result.ts";
import { verdictOf } from "./decide.ts";
import type { Execution } from "./execution.ts";
import type { Host } from "./host.ts";
import { judge } from "./requirement.ts";
import { runStep } from "./step.ts";

const mostAtOnce = 4;

/** An outcome that does not list its evidence. */
export type Conclusion = Required<Omit<Outcome, "evidence">>;

interface Staged {
  readonly steps: readonly StepResult[];
  readonly requirements: readonly RequirementResult[];
}

/** Runs a Verifier's steps stage by stage, and judges its requirements. Bad evidence never makes it throw. */
export async function execute(
  verifier: Verifier,
  evidence: ReadonlyMap<string, Evidence>,
  host: Host,
): Promise<Outcome> {
  const { verdict, requirements, steps, usage } = await conclude({
    verifier,
    evidence,
    host,
    isTerse: false,
  });

  return {
    verdict,
    requirements,
    steps,
    evidence: Object.fromEntries(Array.from(evidence, ([slot, { declaration }]) => [slot, declaration])),
    ...(usage.length > 0 ? { usage } : undefined),
  };
}

/** Like `execute`, but leaves the evidence out of the outcome, for a caller that judges many cases. */
export async function conclude({
  verifier,
  evidence,
  host,
  isTerse,
}: Omit<Execution, "steps" | "judged" | "usage">): Promise<Conclusion> {
  const execution: Execution = {
    verifier,
    evidence,
    host,
    isTerse,
    steps: new Map(),
    judged: new Map(),
    usage: [],
  };

  const staged = await runStages(execution);
  const last = await judgeTopLevel(execution);
  const requirements = staged.requirements.concat(last);
  const verdict = verdictOf(verifier.decide, requirements);

  return { verdict, requirements, steps: staged.steps, usage: execution.usage };
}

/** Assertions wait for nothing, so only the other checks are limited. */
function judgeTopLevel(execution: Execution): Promise<RequirementResult[]> {
  let limit: LimitFunction | undefined;

  return Promise.all(
    execution.verifier.requirements.map((requirement) => {
      if (requirement.check.kind === "assert") return judge(execution, requirement);

      limit ??= pLimit(mostAtOnce);
      return limit(judge, execution, requirement);
    }),
  );
}

async function runStages(execution: Execution): Promise<Staged> {
  const steps: StepResult[][] = [];
  const requirements: RequirementResult[][] = [];

  for (const stage of execution.verifier.stages) {
    const due = stage.flatMap(({ id, requirements }) => requirements.map((each) => ({ id, each })));

    steps.push(await pLimit(mostAtOnce).map(stage, (step) => runStep(execution, step)));
    requirements.push(await pLimit(mostAtOnce).map(due, ({ id, each }) => judge(execution, each, id)));
  }

  return { steps: steps.flat(), requirements: requirements.flat() };
}
