import type { Environment } from "../core/actor.ts";
import { openSqliteStore } from "./sqlite/open.ts";
import type { Store } from "./store.ts";

/** The store that the environment names, or else the one in `home`. `undefined` if there is none and `create` is false. */
export async function openStore(
  home: string,
  env: Environment,
  options: { readonly create: boolean },
): Promise<Store | undefined> {
  if (!env.PROVISO_DATABASE_URL) return openSqliteStore(home, options);

  const { openPostgresStore } = await import("./postgres/open.ts");

  return openPostgresStore(home, env, options);
}
