import { join } from "node:path";
import type { Acted, Bench } from "../actions/action.ts";
import type { Environment } from "../core/actor.ts";
import { digestOf } from "../core/digest.ts";
import { own } from "../core/json.ts";
import type { IncompleteCause, Intent, Observed } from "../journal/events.ts";
import { scopeOf } from "../journal/scope.ts";
import { stepState } from "../journal/state.ts";
import type { ProcessRecord } from "../process/run-command.ts";
import type { Item } from "../subjects/items.ts";
import { formatWithheld, inheritForStep } from "../workflow/environment.ts";
import type { Plan, Step } from "../workflow/plan.ts";
import { watcherOf } from "../workflow/structure.ts";
import { render } from "../workflow/template.ts";
import type { AttemptLog } from "./attempt-log.ts";
import type { Drive, Site } from "./drive.ts";
import { framesToRenew } from "./held.ts";
import { allowanceOf } from "./spend.ts";
import type { Stop } from "./stop.ts";

/** A step, or one item of it. */
export interface Unit {
  readonly step: Step;
  readonly item: Item | undefined;
}

export interface Setting extends Unit {
  readonly intent: Intent;
  readonly approvedDir: string | undefined;
  readonly print: Bench["print"];
  readonly attach: Bench["attach"];
  /** A probe has none. */
  readonly log?: Pick<AttemptLog, "tail" | "printAdvice">;
}

/** Runs `work` under the step's timeout and the drive's signal, and says which of them stopped it. */
export async function onBench(
  drive: Drive,
  setting: Setting,
  work: (bench: Bench) => Promise<Acted>,
): Promise<Observed> {
  if (drive.lease?.holds() === false || drive.signal.aborted) {
    return { kind: "no_start", reason: "the run was stopped first" };
  }

  const { timeoutMs } = setting.step;
  const stop = drive.stops.begin(timeoutMs);

  try {
    const bench = new AttemptBench(drive, setting, stop);
    const acted = await work(bench);
    if (acted.kind === "complete" && (acted.exit || acted.fault)) await bench.explainWithheld();
    if (acted.kind !== "aborted") return acted;

    return { kind: "incomplete", ...causeOf(stop.reason, timeoutMs), usage: acted.usage };
  } finally {
    drive.stops.end(stop);
  }
}

function causeOf(cause: unknown, timeoutMs: number): { cause: IncompleteCause; reason: string } {
  if (cause === "timeout") return { cause, reason: `it timed out after ${timeoutMs / 1000} s` };

  return cause === "cancel"
    ? { cause, reason: "the run was cancelled" }
    : { cause: "interrupt", reason: "it was interrupted" };
}

export function usageFileOf(site: Site, run: string, intent: Intent): string {
  return join(site.home, "usage", `${nameOfAttempt(run, intent)}.json`);
}

/** Names an attempt's spool and its process record. */
export function nameOfAttempt(run: string, intent: Intent): string {
  return `${run}-${intent.attempt}`;
}

export function processFolder(site: Site): string {
  return join(site.home, "processes");
}

export function recordOf(site: Site, run: string, intent: Intent): ProcessRecord {
  return { folder: processFolder(site), name: nameOfAttempt(run, intent), lock: intent.receipt.locks };
}

/** Whatever only some actions need is worked out when they ask for it. */
class AttemptBench implements Bench {
  readonly run: string;
  readonly plan: Plan;
  readonly step: Step;
  readonly dir: string;
  readonly home: string;
  readonly masker: Bench["masker"];
  readonly handlers: Bench["handlers"];
  readonly scope: Bench["scope"];
  readonly agent: string | undefined;
  readonly allowance: Bench["allowance"];
  readonly approvedDir: string | undefined;
  readonly print: Bench["print"];
  readonly attach: Bench["attach"];

  readonly #drive: Drive;
  readonly #setting: Setting;
  readonly #stop: Stop;
  #withheld: readonly string[] = [];

  constructor(drive: Drive, setting: Setting, stop: Stop) {
    const { state } = drive.ledger;

    this.#drive = drive;
    this.#setting = setting;
    this.#stop = stop;

    this.run = state.run;
    this.plan = state.plan;
    this.step = setting.step;
    this.dir = drive.dir;
    this.home = drive.home;
    this.masker = drive.masker;
    this.handlers = drive.handlers;
    this.scope = scopeOf(state, setting.step, setting.item?.value);
    this.agent = setting.intent.choice?.agent;
    this.allowance = allowanceOf(setting.intent);
    this.approvedDir = setting.approvedDir;
    this.print = setting.print;
    this.attach = setting.attach;
  }

  get effectId(): string {
    const { step, visit, item } = this.#setting.intent;
    const { voidedAt } = stepState(this.#drive.ledger.state, step);
    // A step that runs again because its inputs changed must not be taken for a duplicate.
    const rerun = voidedAt > 0 ? `\n${voidedAt}` : "";

    return digestOf(`${this.run}\n${step}\n${visit}\n${item?.key ?? ""}${rerun}`).slice(-32);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get usageFile(): string {
    return usageFileOf(this.#drive, this.run, this.#setting.intent);
  }

  get record(): ProcessRecord {
    return { ...recordOf(this.#drive, this.run, this.#setting.intent), lease: this.#drive.lease };
  }

  onAbort(listener: () => void): void {
    this.#stop.onAbort(listener);
  }

  held(): ReturnType<Bench["held"]> {
    return framesToRenew(this.#drive, this.step, this.#setting.item?.key ?? "", this.signal);
  }

  context(): ReturnType<Bench["context"]> {
    return this.#drive.context(this.plan);
  }

  env(): Environment {
    const agent = this.agent === undefined ? undefined : own(this.plan.agents, this.agent);
    const { env, withheld } = inheritForStep(this.#drive.env, this.plan, this.step, agent);
    const given = Object.entries(this.step.env).map(([name, value]) => [name, render(value, this.scope)]);
    this.#withheld = withheld;

    return {
      ...env,
      ...Object.fromEntries(given),
      PROVISO_ACTOR: `agent:${this.step.id}`,
      PROVISO_RUN_ID: this.run,
      PROVISO_EFFECT_ID: this.effectId,
      PROVISO_APPROVED_DIR: this.approvedDir,
      PROVISO_USAGE: this.usageFile,
    };
  }

  /**
   * A command may have failed for want of a variable. A card's verdict never does. Checks and agents fail for many
   * reasons, so for them only a variable that their output names is mentioned.
   */
  async explainWithheld(): Promise<void> {
    if (this.#withheld.length === 0 || this.step.action?.kind === "verify") return;

    const { log } = this.#setting;
    const words = new Set(log?.tail?.split(/\W+/));
    const named = this.#withheld.filter((name) => words.has(name));
    const isPlain = this.agent === undefined && !watcherOf(this.plan, this.step);
    const names = named.length === 0 && (isPlain || !log) ? this.#withheld : named;

    if (names.length > 0)
      await (log?.printAdvice ?? this.print)(Buffer.from(formatWithheld(this.step, names)));
  }
}
