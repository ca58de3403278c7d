// Runs a linked Verifier card on one set of evidence and produces a verdict. It reaches models and
// documents through the `ExecutionHost`, runs code in the sandbox, and stores nothing.

import type { Verifier } from "../card/verifier.ts";
import type { Evidence } from "../evidence.ts";
import type { Outcome, RequirementResult, StepResult } from "../result.ts";
import { verdictOf } from "./decide.ts";
import type { Execution } from "./execution.ts";
import type { Host } from "./host.ts";
import { judge } from "./requirement.ts";
import { onceThere, type Soon } from "./soon.ts";
import { runStep } from "./step.ts";

const mostAtOnce = 4;

/** An outcome that does not list its evidence. */
export type Conclusion = Required<Omit<Outcome, "evidence">>;

interface Staged {
  readonly steps: readonly StepResult[];
  readonly requirements: readonly RequirementResult[];
}

const noStages: Staged = { steps: [], requirements: [] };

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

/** As `execute`, but a card of assertions alone is answered at once. */
export function conclude({
  verifier,
  evidence,
  host,
  isTerse,
}: Omit<Execution, "steps" | "judged" | "usage">): Soon<Conclusion> {
  const execution: Execution = {
    verifier,
    evidence,
    host,
    isTerse,
    steps: new Map(),
    judged: new Map(),
    usage: [],
  };

  return onceThere(verifier.stages.length > 0 ? runStages(execution) : noStages, (staged) => {
    const judged = fewAtOnce(verifier.requirements, (requirement) => judge(execution, requirement));

    return onceThere(judged, (last) => {
      const requirements = staged.requirements.concat(last);
      const verdict = verdictOf(verifier.decide, requirements);

      return { verdict, requirements, steps: staged.steps, usage: execution.usage };
    });
  });
}

async function runStages(execution: Execution): Promise<Staged> {
  const steps: StepResult[][] = [];
  const requirements: RequirementResult[][] = [];

  for (const stage of execution.verifier.stages) {
    const due = stage.flatMap(({ id, requirements }) => requirements.map((each) => ({ id, each })));

    steps.push(await fewAtOnce(stage, (step) => runStep(execution, step)));
    requirements.push(await fewAtOnce(due, ({ id, each }) => judge(execution, each, id)));
  }

  return { steps: steps.flat(), requirements: requirements.flat() };
}

function fewAtOnce<T, R>(items: readonly T[], work: (item: T) => Soon<R>): Soon<R[]> {
  const results: R[] = [];
  let started = 0;

  /** Takes items until none is left. It gives a promise only if it had to wait for one. */
  function proceed(): Promise<void> | undefined {
    while (started < items.length) {
      const index = started++;
      const result = work(items[index] as T);

      if (result instanceof Promise) return resume(index, result);
      results[index] = result;
    }

    return undefined;
  }

  async function resume(index: number, result: Promise<R>): Promise<void> {
    results[index] = await result;
    return proceed();
  }

  const first = proceed();
  if (!first) return results;

  const others = Array.from({ length: mostAtOnce - 1 }, async () => proceed());
  return Promise.all([first, ...others]).then(() => results);
}
