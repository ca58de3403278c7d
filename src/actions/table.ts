// Maps each kind of action to the function that runs it. Those with heavy dependencies are loaded on first
// use.
import type { Action } from "../workflow/plan.ts";
import { MissingValueError } from "../workflow/template.ts";
import type { ActionContext, ActionResult, ActionRunner } from "./action.ts";
import { call } from "./call.ts";
import { filesExist } from "./files-exist.ts";
import { retrieve } from "./retrieve.ts";
import { run } from "./run.ts";

/** Any action but `parallel`, which only groups steps and makes no attempt of its own. */
export type LeafAction = Exclude<Action, { kind: "parallel" }>;

const actions: { readonly [K in LeafAction["kind"]]: ActionRunner<Extract<LeafAction, { kind: K }>> } = {
  run,
  files_exist: filesExist,
  call,
  agent: async (action, ctx) => (await import("./agent.ts")).agent(action, ctx),
  retrieve,
  verify: async (action, ctx) => (await import("./verify.ts")).verify(action, ctx),
};

export async function runAction(action: LeafAction, ctx: ActionContext): Promise<ActionResult> {
  try {
    return await (actions[action.kind] as ActionRunner<LeafAction>)(action, ctx);
  } catch (error) {
    if (error instanceof MissingValueError) return { kind: "no_start", reason: error.message };
    throw error;
  }
}
