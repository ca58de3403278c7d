import { canonical } from "../core/digest.ts";
import { messageOf } from "../core/error.ts";
import { type Json, own } from "../core/json.ts";
import type { Masker } from "../process/mask.ts";
import type { Action } from "../workflow/plan.ts";
import { renderJson } from "../workflow/template.ts";
import { type Act, type Acted, largestOutput } from "./action.ts";

export const call: Act<Extract<Action, { kind: "call" }>> = async (action, bench) => {
  const handler = own(bench.handlers, action.handler);
  if (!handler) return { kind: "no_start", reason: `this program registered no handler "${action.handler}"` };

  // A copy, so that a handler cannot change the run's own record of an earlier output.
  const input =
    action.input === undefined ? (bench.scope.item ?? null) : renderJson(action.input, bench.scope);
  const copy = typeof input === "object" && input !== null ? structuredClone(input) : input;
  const { run, effectId, signal, approvedDir } = bench;

  return new Promise<Acted>((resolve) => {
    signal.addEventListener("abort", () => resolve({ kind: "aborted" }));

    (async () => handler(copy, { run, step: bench.step.id, effectId, signal, approvedDir }))().then(
      (value) => resolve({ kind: "complete", output: outputFrom(value, bench.masker) }),
      (error: unknown) =>
        resolve({ kind: "complete", fault: `${action.handler} threw: ${messageOf(error)}` }),
    );
  });
};

/** A value that JSON cannot hold, or that is too large, is no output. The call has still happened. */
function outputFrom(value: unknown, masker: Masker): Json | undefined {
  try {
    const text = JSON.stringify(value) ?? "null";
    if (Buffer.byteLength(text) > largestOutput) return undefined;

    const output = JSON.parse(masker.text(text)) as Json;
    // What is too deep or ill-formed to hash throws here, rather than in the journal.
    canonical([[output]]);

    return output;
  } catch {
    return undefined;
  }
}
