import type { Environment } from "../../../core/actor.ts";
import { keyVariables } from "../../../store/s3/secrets.ts";

const serversOwn = /^PROVISO_(CONNECTION_|(TOKEN|DATABASE_URL|BLOB_URL)$)/;

/** What a served project's steps inherit. With a token a step could approve itself, and its log goes to tenants. */
export function withoutServerSecrets(env: Environment): Environment {
  const buckets = keyVariables(env);

  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !serversOwn.test(name) && !buckets.includes(name)),
  );
}
