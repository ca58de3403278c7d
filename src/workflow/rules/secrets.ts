import { mayBeOwnCredential } from "../../core/credentials.ts";
import { type Diagnostic, toList } from "../document.ts";
import { didYouMean } from "../nearest.ts";
import type { IndexedWorkflow } from "./rule.ts";

export function* checkSecrets(workflow: IndexedWorkflow): Generator<Diagnostic> {
  yield* checkSecretsInEnv(workflow);
  yield* checkPassEnv(workflow);
}

/** `pass_env` may list only withheld variables. Listing another would suggest that other steps lack it. */
function* checkPassEnv({ document, steps }: IndexedWorkflow): Generator<Diagnostic> {
  const tokens = Object.values(document.providers ?? {}).flatMap(({ token_env }) => token_env ?? []);
  const secrets = [...(document.secrets ?? []), ...tokens];

  for (const { step, at } of steps) {
    for (const [index, name] of toList(step.pass_env).entries()) {
      if (secrets.includes(name) || mayBeOwnCredential(name)) continue;

      const advice = didYouMean(name, secrets) || " Add it to secrets, or remove it here.";
      const message = `${name} is no secret and no credential of proviso's, so every step gets it.${advice}`;
      yield { at: [...at, "pass_env", ...(Array.isArray(step.pass_env) ? [index] : [])], message };
    }
  }
}

/**
 * `env` may not set a secret. Only proviso's own environment is masked, and the plan is stored as written.
 */
function* checkSecretsInEnv({ document, steps }: IndexedWorkflow): Generator<Diagnostic> {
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
