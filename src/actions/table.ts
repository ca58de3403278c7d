// Maps each kind of action to the function that runs it. Those with heavy dependencies are loaded on first
// use.
import type { Action } from "../workflow/plan.ts";
import { MissingValue } from "../workflow/template.ts";
import type { Act, Acted, Bench } from "./action.ts";
import { call } from "./call.ts";
import { filesExist } from "./files-exist.ts";
import { retrieve } from "./retrieve.ts";
import { run } from "./run.ts";

/** Any action but `parallel`, which only groups steps and makes no attempt of its own. */
export type Leaf = Exclude<Action, { kind: "parallel" }>;

const actions: { readonly [K in Leaf["kind"]]: Act<Extract<Leaf, { kind: K }>> } = {
  run,
  files_exist: filesExist,
  call,
  agent: async (action, bench) => (await import("./agent.ts")).agent(action, bench),
  retrieve,
  verify: async (action, bench) => (await import("./verify.ts")).verify(action, bench),
};

export async function act(action: Leaf, bench: Bench): Promise<Acted> {
  try {
    return await (actions[action.kind] as Act<Leaf>)(action, bench);
  } catch (error) {
    if (error instanceof MissingValue) return { kind: "no_start", reason: error.message };
    throw error;
  }
}
