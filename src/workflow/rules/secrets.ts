import type { Fault } from "../document.ts";
import type { Outline } from "./rule.ts";

/** Only a value from proviso's own environment is masked: the plan, inputs and outputs are stored as they are. */
export function* secretFaults({ document, steps }: Outline): Generator<Fault> {
  const secrets = new Set(document.secrets);
  if (secrets.size === 0) return;

  for (const { step, at } of [{ step: document, at: [] }, ...steps]) {
    for (const [name, value] of Object.entries(step.env ?? {})) {
      if (!secrets.has(name) || value === "") continue;

      const message =
        `${name} is a secret, and a value that env gives it would be stored unmasked. ` +
        "Remove it here, and set it in the environment that proviso runs in.";
      yield { at: [...at, "env", name], message };
    }
  }
}
