import type { Environment } from "../../core/actor.ts";
import { isOwnCredential } from "../../core/credentials.ts";

/**
 * The environment of a served project, where not even `pass_env` gives a step the server's credentials.
 * With a token a step could approve itself, and its log goes to tenants.
 */
export function withoutServerSecrets(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isOwnCredential(name, env)));
}
