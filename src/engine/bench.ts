import { join } from "node:path";
import type { Acted, Bench } from "../actions/action.ts";
import { digestOf } from "../core/digest.ts";
import type { IncompleteCause, Intent, Observed } from "../journal/events.ts";
import { scopeOf } from "../journal/scope.ts";
import type { ProcessRecord } from "../process/run-command.ts";
import type { Item } from "../subjects/items.ts";
import type { Step } from "../workflow/plan.ts";
import { render } from "../workflow/template.ts";
import type { Drive, Site } from "./drive.ts";
import { framesToRenew } from "./held.ts";
import { allowanceOf } from "./spend.ts";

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
}

const longestTimer = 2 ** 31 - 1;

/** Runs `work` under the step's timeout and the drive's signal, and says which of them stopped it. */
export async function onBench(
  drive: Drive,
  setting: Setting,
  work: (bench: Bench) => Promise<Acted>,
): Promise<Observed> {
  if (drive.signal.aborted) return { kind: "no_start", reason: "the run was stopped first" };

  const stop = new AbortController();
  const { timeoutMs } = setting.step;
  const timer = setTimeout(() => stop.abort("timeout"), Math.min(timeoutMs, longestTimer));
  const forward = (): void => stop.abort(drive.signal.reason);
  drive.signal.addEventListener("abort", forward);

  try {
    const acted = await work(benchOf(drive, setting, stop.signal));
    if (acted.kind !== "aborted") return acted;

    return { kind: "incomplete", ...causeOf(stop.signal.reason, timeoutMs), usage: acted.usage };
  } finally {
    clearTimeout(timer);
    drive.signal.removeEventListener("abort", forward);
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

function benchOf(
  drive: Drive,
  { step, item, intent, approvedDir, print, attach }: Setting,
  signal: AbortSignal,
): Bench {
  const { run, plan } = drive.ledger.state;
  const scope = scopeOf(drive.ledger.state, step, item?.value);
  const effectId = digestOf(`${run}\n${step.id}\n${intent.visit}\n${intent.item?.key ?? ""}`).slice(-32);

  return {
    run,
    step,
    scope,
    effectId,
    approvedDir,
    signal,
    print,
    attach,
    plan,
    dir: drive.dir,
    home: drive.home,
    masker: drive.masker,
    handlers: drive.handlers,
    agent: intent.choice?.agent,
    allowance: allowanceOf(intent),
    get usageFile() {
      return usageFileOf(drive, run, intent);
    },
    held: () => framesToRenew(drive, step, item?.key ?? "", signal),
    context: () => drive.context(plan),
    get record() {
      return recordOf(drive, run, intent);
    },

    env: () => ({
      ...drive.env,
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, render(value, scope)])),
      PROVISO_ACTOR: `agent:${step.id}`,
      PROVISO_RUN_ID: run,
      PROVISO_EFFECT_ID: effectId,
      PROVISO_APPROVED_DIR: approvedDir,
      PROVISO_USAGE: usageFileOf(drive, run, intent),
    }),
  };
}
