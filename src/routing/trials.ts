// Reads from a run's journal how well each agent did: how often its work passed, what it cost and how long it
// took.

import { type Amount, sum } from "../budgets/money.ts";
import { computeJsonDigest } from "../core/digest.ts";
import type { EventOf, RunEvent } from "../journal/events.ts";
import { type Attempt, getAttempt, type RunState } from "../journal/state.ts";
import { getStep } from "../workflow/structure.ts";

export interface TrialCost {
  readonly amount: Amount;
  /** `null` if neither the agent nor a budget named one. */
  readonly currency: string | null;
}

/** All that one agent did on one step, or one item of it, in one run. */
export interface Trial {
  readonly run: string;
  readonly step: string;
  readonly agent: string;
  /** Identifies the case. It is equal for trials with the same inputs and item. */
  readonly case: string;
  /** How often its work was judged: once by each gate that followed, and once for each failed turn. */
  readonly verdicts: number;
  readonly passes: number;
  /** `null` if the cost is unknown. */
  readonly cost: TrialCost | null;
  readonly ms: number;
}

interface Tally {
  readonly attempts: Attempt[];
  verdicts: number;
  passes: number;
}

/** The work of a step's latest visit, and the gates that have judged it. */
interface LatestWork {
  readonly tallies: Set<Tally>;
  readonly judged: Set<string>;
}

/** A run's trials. Work that was never judged, or was interrupted from outside, is left out. */
export function collectTrials(state: RunState, events: readonly RunEvent[]): Trial[] {
  const tallies = new Map<string, Tally>();
  const latestWork = new Map<number, LatestWork>();
  const getPosition = (id: string): number => getStep(state.plan, id).position;

  for (const event of events) {
    if (event.type === "step_entered") latestWork.delete(getPosition(event.step));
    if (event.type === "decision") countDecision(latestWork, getPosition(event.gate), event);
    if (event.type !== "settlement") continue;

    const attempt = getAttempt(state, event.attempt);
    const { step, item, choice } = attempt.intent;
    if (!choice || attempt.observation?.kind === "no_start") continue;

    const key = JSON.stringify([step, item?.key, choice.agent]);
    const tally = tallies.get(key) ?? { attempts: [], verdicts: 0, passes: 0 };
    tallies.set(key, tally);
    tally.attempts.push(attempt);

    if (event.outcome === "passed") {
      const work = latestWork.get(getPosition(step))?.tallies ?? new Set();
      latestWork.set(getPosition(step), { tallies: work.add(tally), judged: new Set() });
    } else if (event.outcome !== "moved") tally.verdicts += 1;
  }

  const inputs = computeJsonDigest(state.started.inputs);

  return [...tallies.values()]
    .filter(({ verdicts, attempts }) => verdicts > 0 && !attempts.some(wasInterrupted))
    .map((tally) => buildTrial(state, inputs, tally));
}

/** Counts a gate's first decision only, because a later one may be about what a person changed since. */
function countDecision(
  latestWork: ReadonlyMap<number, LatestWork>,
  at: number,
  event: EventOf<"decision">,
): void {
  for (const [position, { tallies, judged }] of latestWork) {
    if (position === at || judged.has(event.gate)) continue;

    judged.add(event.gate);
    for (const tally of tallies) {
      tally.verdicts += 1;
      tally.passes += Number(event.decision === "approved");
    }
  }
}

function wasInterrupted({ observation, outcome }: Attempt): boolean {
  if (outcome === "cancelled") return true;

  return observation?.kind === "incomplete" && !["timeout", "signal"].includes(observation.cause);
}

function buildTrial(state: RunState, inputs: string, { attempts, verdicts, passes }: Tally): Trial {
  const { step, item, choice } = (attempts[0] as Attempt).intent;
  const costs = attempts.map((attempt) => findAttemptCost(state, attempt));
  const currency = findCommonCurrency(costs);

  return {
    run: state.run,
    step,
    agent: choice?.agent as string,
    case: `${inputs}/${item?.key ?? ""}`,
    verdicts,
    passes,
    cost:
      currency === undefined
        ? null
        : { amount: sum((costs as TrialCost[]).map(({ amount }) => amount)), currency },
    ms: attempts.reduce((total, attempt) => total + computeDurationMs(attempt), 0),
  };
}

/** The currency that all these costs share, or `undefined` if any cost is unknown or they differ. */
export function findCommonCurrency(costs: readonly (TrialCost | null)[]): TrialCost["currency"] | undefined {
  const currency = costs[0]?.currency;

  return costs.every((cost) => cost?.currency === currency) ? currency : undefined;
}

/** Prefers the budget's charge to the agent's report, because an operator may have settled it by hand. */
function findAttemptCost({ run, spendLedger }: RunState, { intent, observation }: Attempt): TrialCost | null {
  const call = spendLedger.call(run, intent.attempt);
  if (call) return call.charge?.cost ? { amount: call.charge.cost, currency: call.currency } : null;

  const usage = observation?.usage;
  if (usage?.cost === undefined || usage.basis === "unknown") return null;

  return { amount: usage.cost, currency: usage.currency ?? null };
}

function computeDurationMs({ intent, observation }: Attempt): number {
  return Math.max(0, Date.parse(observation?.at ?? intent.at) - Date.parse(intent.at));
}
