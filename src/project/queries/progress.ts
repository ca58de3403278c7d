import { computeDigest } from "../../core/digest.ts";
import { computeRoundCost } from "../../engine/finish-step.ts";
import type { Progress } from "../../engine/progress.ts";
import type { EventOf, RunEvent } from "../../journal/events.ts";
import { applyToRun, foldRun } from "../../journal/fold.ts";
import { getAttempt, type RunState } from "../../journal/state.ts";
import { getStep } from "../../workflow/structure.ts";

/** An attempt has ended, and its log can be fetched. */
interface LogAvailable {
  readonly type: "printed";
  readonly attempt: number;
  readonly step: string;
  readonly item: string | null;
}

/** Derives progress reports from a run's stored events, for a client that watches from another machine. */
export class ProgressProjector {
  /** The sequence number of the last event taken. */
  seq = 0;
  readonly #run: string;
  readonly #started = new Set<string>();
  readonly #causes = new Map<string, "refresh" | "renew" | "outdated">();
  #state: RunState | undefined;

  constructor(run: string) {
    this.#run = run;
  }

  /** The reports to send first to a client that starts watching part-way through the run. */
  opening(): readonly Progress[] {
    return this.#state
      ? [{ type: "run", run: this.#run, workflow: this.#state.plan.name, resumed: true }]
      : [];
  }

  /** Takes the next event as it is stored, and returns the reports that it causes. */
  take(body: string): readonly (Progress | LogAvailable)[] {
    const event = JSON.parse(body) as RunEvent;
    this.seq = event.seq;

    if (this.#state) {
      applyToRun(this.#state, event);
      return this.#projectEvent(this.#state, event);
    }

    const hash = computeDigest(body);
    this.#state = foldRun(this.#run, { head: { count: 1, hash }, rows: [{ seq: 1, hash, body }] });

    return this.opening().map((progress) => ({ ...progress, resumed: false }));
  }

  #projectEvent(state: RunState, event: RunEvent): readonly (Progress | LogAvailable)[] {
    switch (event.type) {
      case "run_resumed":
        this.#started.clear();
        return [];
      case "step_reopened":
        if (event.cause !== "moved") this.#causes.set(event.step, event.cause);
        return [];
      case "intent":
        return this.#projectIntent(state, event);
      case "observation": {
        const { attempt, step, item } = getAttempt(state, event.attempt).intent;
        return event.log ? [{ type: "printed", attempt, step, item: item?.label ?? null }] : [];
      }
      case "step_finished":
        return [this.#projectFinish(state, event)];
      default:
        return [];
    }
  }

  #projectIntent(state: RunState, intent: EventOf<"intent">): readonly Progress[] {
    const { step, visit, item, choice } = intent;
    const { parent } = getStep(state.plan, step);
    const fresh = [...(parent ? [parent] : []), step].filter((id) => !this.#started.has(id));
    for (const id of fresh) this.#started.add(id);

    const attempt = getAttempt(state, intent.attempt).number;

    return [
      ...fresh.map(
        (id) => ({ type: "step_started", step: id, visit, cause: this.#causes.get(id) ?? "visit" }) as const,
      ),
      { type: "attempt_started", step, item: item?.label ?? null, attempt, agent: choice?.agent },
    ];
  }

  #projectFinish(state: RunState, { step: id, outcome, reason }: EventOf<"step_finished">): Progress {
    const step = getStep(state.plan, id);
    const ran = this.#started.delete(id);
    this.#causes.delete(id);

    return {
      type: "step_finished",
      step: id,
      outcome,
      reason: reason ?? null,
      held: !ran && outcome === "passed" && step.action !== undefined && step.gate !== undefined,
      advisory: step.gate?.enforcement === "advisory",
      cost: computeRoundCost(state, step),
    };
  }
}
