// Queries over a linked card: which paths it reads, and which agents it calls.

import type { AgentCall, Check, ExtractCall, Path, Verifier } from "./verifier.ts";

/** Lists every path that an action or a check reads, including a whole slot named by `from` or `on`. */
export function listReadPaths(reader: Check | ExtractCall): readonly Path[] {
  switch (reader.kind) {
    case "assert":
      return [reader.path];
    case "agent":
      return [...reader.inputs.values(), ...reader.workspace.values()];
    case "code":
      return [...reader.inputs.values()];
    case "extract":
    case "trace":
    case "drift":
      return [{ text: `inputs.${reader.slot}`, root: "input", slot: reader.slot, selectors: [] }];
  }
}

/** Lists the steps and requirements that call a model, in the order in which they run. */
export function listAgentCalls(
  verifier: Verifier,
): readonly { readonly id: string; readonly call: AgentCall }[] {
  const listChecks = ({ requirements }: Pick<Verifier, "requirements">) =>
    requirements.map(({ id, check }) => ({ id, call: check }));

  const staged = verifier.stages.flatMap((steps) => [
    ...steps.map(({ id, action }) => ({ id, call: action })),
    ...steps.flatMap(listChecks),
  ]);

  return [...staged, ...listChecks(verifier)].flatMap(({ id, call }) =>
    call.kind === "agent" ? [{ id, call }] : [],
  );
}
