// Turns a valid workflow document into the `Plan` that the engine runs: fills in defaults, passes a group's
// keys down to its steps, and indexes the steps.

import { digestOfJson } from "../core/digest.ts";
import { parseDuration } from "../core/duration.ts";
import { compileBudgets, compileSpend, impliedSpend } from "./compile-budgets.ts";
import { type Cards, compileGate, validityOf } from "./compile-gate.ts";
import { listOf, sourceOf } from "./document.ts";
import type { Action, Command, Each, GateStep, Pinned, PinnedCard, Plan, Step } from "./plan.ts";
import { readOutputsOf, stepsReadBy } from "./read-outputs.ts";
import type { StepDocument, WorkflowDocument } from "./schema.ts";
import { familyOf } from "./structure.ts";

export const defaults = {
  maxVisits: 10,
  retries: 0,
  timeoutMs: 3_600_000,
  concurrency: 4,
  maxTokens: 4000,
  maxFrames: 20,
};

interface Setting {
  readonly position: number;
  /** The groups that hold the step, innermost first. */
  readonly groups: readonly StepDocument[];
  /** The variables that the workflow and those groups set. */
  readonly env: Step["env"];
  readonly readOutputs: ReadonlySet<string>;
  readonly cards: Cards;
  readonly signers: Pinned["signers"];
  readonly workflow: WorkflowDocument;
  readonly budgets: Plan["budgets"];
}

/** A step followed by the groups that hold it, innermost first. The first one that sets a key wins. */
type Lineage = readonly StepDocument[];

/**
 * `authorize` calls this on every request, so it must import neither zod nor yaml, which are slow to load.
 */
export function compile(pinned: Pinned): Plan {
  const { workflow } = pinned;
  const shared = {
    groups: [],
    env: envOf(workflow.env),
    readOutputs: readOutputsOf(workflow),
    cards: pinned.cards ?? {},
    signers: pinned.signers,
    workflow,
    budgets: compileBudgets(workflow),
  };
  const steps = workflow.steps.map((step, position) => compileStep(step, { position, ...shared }));
  const all = steps.flatMap(familyOf);

  return {
    digest: digestOfJson(pinned),
    name: workflow.name,
    secrets: workflow.secrets ?? [],
    agents: workflow.agents ?? {},
    providers: workflow.providers ?? {},
    budgets: shared.budgets,
    guards: workflow.guards ?? [],
    steps,
    byId: new Map(all.map((step) => [step.id, step])),
    gates: all.filter((step): step is GateStep => step.gate !== undefined),
  };
}

function compileStep(step: StepDocument, setting: Setting): Step {
  const lineage = [step, ...setting.groups];
  const env = step.env ? { ...setting.env, ...envOf(step.env) } : setting.env;
  const requires = inherited(lineage, "requires");
  const spend = step.parallel
    ? undefined
    : (inherited(lineage, "spend") ?? impliedSpend(step, setting.workflow, setting.cards));
  const probe = inherited(lineage, "probe");

  return {
    id: step.id,
    position: setting.position,
    parent: setting.groups[0]?.id,
    action: actionOf(step, step.parallel ? { ...setting, groups: lineage, env } : setting),
    gate: step.gate && {
      ...compileGate(step, step.gate, setting.cards, setting.signers),
      validForMs: validityOf(lineage),
    },
    requires,
    on: step.on ?? {},
    spend: spend && compileSpend(spend, setting.budgets),
    callback: step.callback ?? false,
    maxVisits: step.max_visits ?? defaults.maxVisits,
    retries: inherited(lineage, "retries") ?? defaults.retries,
    timeoutMs: parseDuration(inherited(lineage, "timeout") ?? "") ?? defaults.timeoutMs,
    env,
    shell: inherited(lineage, "shell") ?? setting.workflow.shell,
    passEnv: lineage.flatMap(({ pass_env }) => listOf(pass_env)),
    key: inherited(lineage, "key"),
    changes: listOf(inherited(lineage, "changes")),
    idempotent:
      inherited(lineage, "idempotent") ??
      (!requires && lineage.some(({ gate, verify, retrieve }) => gate ?? verify ?? retrieve)),
    probe: probe === undefined ? undefined : commandOf(probe),
    lock: step.lock,
    each: step.parallel ? undefined : eachOf(lineage),
    outputIsRead: lineage.some(({ id }) => setting.readOutputs.has(id)),
    reads: stepsReadBy(step, env),
  };
}

function actionOf(step: StepDocument, inside: Setting): Action | undefined {
  if (step.run !== undefined) {
    return { kind: "run", command: commandOf(step.run), expect: step.expect ?? "pass" };
  }
  if (step.files_exist !== undefined) return { kind: "files_exist", paths: listOf(step.files_exist) };
  if (step.call !== undefined) return { kind: "call", handler: step.call, input: step.with };
  if (step.agent !== undefined) {
    const {
      from = Object.keys(inside.workflow.agents ?? {}),
      prompt,
      context,
      save,
      schema,
      needs,
      kind,
    } = step.agent;
    const routing = {
      from: [...new Set(listOf(from))],
      needs: listOf(needs),
      taskKind: kind ?? inside.workflow.name,
    };
    return { kind: "agent", prompt, context: listOf(context), save, schema, ...routing };
  }
  if (step.retrieve !== undefined) {
    const {
      from = Object.keys(inside.workflow.providers ?? {}),
      goal,
      max_tokens,
      max_frames,
      kinds,
    } = step.retrieve;
    const limits = {
      maxTokens: max_tokens ?? defaults.maxTokens,
      maxFrames: max_frames ?? defaults.maxFrames,
    };
    return {
      kind: "retrieve",
      from: [...new Set(listOf(from))],
      goal,
      kinds: kinds === undefined ? undefined : listOf(kinds),
      ...limits,
    };
  }
  if (step.verify !== undefined) {
    const { card: path, inputs = {}, routes = {} } = step.verify;
    return { kind: "verify", path, card: inside.cards[path] as PinnedCard, inputs, routes };
  }

  return (
    step.parallel && { kind: "parallel", steps: step.parallel.map((child) => compileStep(child, inside)) }
  );
}

function eachOf(lineage: Lineage): Each | undefined {
  const each = inherited(lineage, "each");
  if (!each) return undefined;

  const oneAtATime = lineage.some(({ requires, lock }) => requires ?? lock);

  return { source: sourceOf(each), concurrency: each.concurrency ?? (oneAtATime ? 1 : defaults.concurrency) };
}

function inherited<Key extends keyof StepDocument>(
  lineage: Lineage,
  key: Key,
): StepDocument[Key] | undefined {
  for (const step of lineage) if (step[key] !== undefined) return step[key];

  return undefined;
}

function commandOf(command: NonNullable<StepDocument["run"]>): Command {
  return Array.isArray(command) ? command.map(String) : String(command);
}

function envOf(env: WorkflowDocument["env"] = {}): Step["env"] {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}
