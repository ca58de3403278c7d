// `proviso strategy adopt` and `strategy revoke`: set or remove the default agent of a task.

import { ProvisoError } from "../../core/error.ts";
import { readProject } from "../../engine/project-reader.ts";
import type { ProjectState } from "../../journal/project.ts";
import { findAdoptedStrategy, getTaskKey, type StrategyFact } from "../../journal/strategy.ts";
import type { TaskHistory } from "../../routing/history.ts";
import { compareChallengers, pickBestChallenger } from "../../routing/propose.ts";
import type { Store } from "../../store/store.ts";
import { matchTasks, readHistory, type TaskChoice } from "../queries/strategy/strategy.ts";
import { buildDefaultView, type DefaultView } from "../queries/strategy/views.ts";
import { appendToProject } from "../runs/project-journal.ts";
import { assertHuman, type Workspace } from "../workspace.ts";

type DefaultChange = Omit<StrategyFact, "revision">;

/** Makes the proposed agent a task's default, or `agent` if it also meets every threshold. */
export async function adoptDefault(
  ws: Workspace,
  choice: TaskChoice & { readonly agent?: string } = {},
): Promise<DefaultView> {
  assertHuman(ws, "adopt a default", "proviso strategy adopt");

  const refusal = new ProvisoError(
    "STRATEGY_NOT_PROPOSED",
    `The journals do not support ${choice.agent ?? "a new agent"} as the default${describeTask(choice)}. ` +
      "`proviso strategy` shows what falls short, and `proviso run --choose STEP=AGENT` adds a case.",
  );
  const store = await ws.store();
  if (!store) throw refusal;

  const tasks = (await readHistory(store)).tasks.filter(matchTasks(choice));

  return recordChange(ws, store, refusal, (project) =>
    tasks.flatMap((task) => findAdoption(task, project, choice.agent)),
  );
}

/** Removes an adopted default. Any actor may, because it only restores the order that the workflow gives. */
export async function revokeDefault(ws: Workspace, choice: TaskChoice = {}): Promise<DefaultView> {
  const refusal = new ProvisoError(
    "STRATEGY_NOT_ADOPTED",
    `No default${describeTask(choice)} is adopted, so there is none to revoke. See \`proviso strategy\`.`,
  );
  const store = await ws.store();
  if (!store) throw refusal;

  return recordChange(ws, store, refusal, ({ strategies }) =>
    [...strategies.values()]
      .filter(matchTasks(choice))
      .filter(({ type }) => type === "strategy_adopted")
      .map(({ kind, step, agent, source }) => ({ type: "strategy_revoked", kind, step, agent, source })),
  );
}

function findAdoption(task: TaskHistory, project: ProjectState, wanted: string | undefined): DefaultChange[] {
  const { kind, step } = task;
  const challenges = compareChallengers(task, findAdoptedStrategy(project.strategies, kind, step)?.agent);
  const proposal = pickBestChallenger(challenges.filter(({ agent }) => (wanted ?? agent) === agent));
  if (!proposal?.paired) return [];

  const { agent, baseline, paired, runs } = proposal;
  const source = { baseline, cases: paired.baseline.cases, runs };

  return [{ type: "strategy_adopted", kind, step, agent, source }];
}

/** Appends the change as its task's next revision. Throws unless exactly one change is possible. */
async function recordChange(
  ws: Workspace,
  store: Store,
  refusal: ProvisoError,
  possible: (project: ProjectState) => readonly DefaultChange[],
): Promise<DefaultView> {
  let key = "";

  await appendToProject(store, ws.actor, (project) => {
    const changes = possible(project);
    const [change] = changes;
    if (!change) throw refusal;
    if (changes.length > 1) throw createAmbiguousError(changes);

    key = getTaskKey(change.kind, change.step);
    return { ...change, revision: (project.strategies.get(key)?.revision ?? 0) + 1 };
  });

  const recorded = (await readProject(store)).strategies.get(key);
  if (!recorded) throw new TypeError("A change that was committed is in the journal");

  return buildDefaultView(recorded);
}

function createAmbiguousError(changes: readonly DefaultChange[]): ProvisoError {
  const tasks = changes.map(({ kind, step }) => `${step} (${kind})`).join(", ");

  return new ProvisoError(
    "STRATEGY_AMBIGUOUS",
    `That could mean ${tasks}. Name the step, and its kind with --kind.`,
  );
}

function describeTask({ kind, step }: TaskChoice): string {
  return (step === undefined ? "" : ` of ${step}`) + (kind === undefined ? "" : ` for the kind ${kind}`);
}
