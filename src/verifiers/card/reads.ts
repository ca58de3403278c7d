import type { AgentCall, Check, ExtractCall, Path, Verifier } from "./verifier.ts";

/** Every path that an action or a check reads. A whole slot, as `from` and `on` name it, is one too. */
export function pathsReadBy(reader: Check | ExtractCall): readonly Path[] {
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

/** The steps and requirements that ask a model, in the order in which they run. */
export function agentCallsOf(
  verifier: Verifier,
): readonly { readonly id: string; readonly call: AgentCall }[] {
  const checksOf = ({ requirements }: Pick<Verifier, "requirements">) =>
    requirements.map(({ id, check }) => ({ id, call: check }));

  const staged = verifier.stages.flatMap((steps) => [
    ...steps.map(({ id, action }) => ({ id, call: action })),
    ...steps.flatMap(checksOf),
  ]);

  return [...staged, ...checksOf(verifier)].flatMap(({ id, call }) =>
    call.kind === "agent" ? [{ id, call }] : [],
  );
}
