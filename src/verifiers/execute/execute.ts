import type { Requirement, Verifier } from "../card/verifier.ts";
import type { Evidence } from "../evidence.ts";
import type { Outcome, RequirementResult, StepResult } from "../result.ts";
import { verdictOf } from "./decide.ts";
import type { Execution } from "./execution.ts";
import type { Host } from "./host.ts";
import { judge } from "./requirement.ts";
import type { Soon } from "./soon.ts";
import { runStep } from "./step.ts";

const mostAtOnce = 4;

/** Runs a Verifier's steps in stages and judges its requirements. Nothing that the evidence holds makes it throw. */
export async function execute(
  verifier: Verifier,
  evidence: ReadonlyMap<string, Evidence>,
  host: Host,
): Promise<Outcome> {
  const execution: Execution = { verifier, evidence, host, steps: new Map(), judged: new Map(), usage: [] };
  const steps: StepResult[] = [];
  const requirements: RequirementResult[] = [];

  const judgeAll = async (list: readonly (readonly [Requirement, string?])[]): Promise<void> => {
    for (const result of await fewAtOnce(list, ([requirement, step]) =>
      judge(execution, requirement, step),
    )) {
      requirements.push(result);
    }
  };

  for (const stage of verifier.stages) {
    for (const result of await fewAtOnce(stage, (step) => runStep(execution, step))) steps.push(result);
    await judgeAll(
      stage.flatMap((step) => step.requirements.map((requirement) => [requirement, step.id] as const)),
    );
  }
  await judgeAll(verifier.requirements.map((requirement) => [requirement]));

  return {
    verdict: verdictOf(verifier.decide, requirements),
    requirements,
    steps,
    evidence: Object.fromEntries(Array.from(evidence, ([slot, { declaration }]) => [slot, declaration])),
    ...(execution.usage.length > 0 ? { usage: execution.usage } : undefined),
  };
}

async function fewAtOnce<T, R>(items: readonly T[], work: (item: T) => Soon<R>): Promise<readonly R[]> {
  const results: R[] = [];
  const waiting = items.entries();
  let started = 0;

  const worker = async (): Promise<void> => {
    for (const [index, item] of waiting) {
      started++;
      const result = work(item);
      results[index] = result instanceof Promise ? await result : result;
    }
  };

  const workers: Promise<void>[] = [];
  while (workers.length < mostAtOnce && started < items.length) workers.push(worker());
  await Promise.all(workers);

  return results;
}
