import type { Environment } from "../../core/actor.ts";
import type { Shared, Store } from "../store.ts";
import { commitFor, postgresAsks } from "./asks.ts";
import { postgresBlobs } from "./blobs.ts";
import { commit } from "./commit.ts";
import { connect, type Postgres } from "./database.ts";
import { currentFormat, formatOf, migrate } from "./format.ts";
import { journalsIn } from "./journals.ts";
import { type OwnLease, takeLease } from "./lease.ts";
import { leasedLocks } from "./locks.ts";
import { presenceIn } from "./presence.ts";
import { batchCompletions } from "./queue-executions.ts";
import { runnerOf } from "./runner.ts";
import { postgresRunners } from "./runners.ts";
import { settingsOf } from "./settings.ts";

/** Opens the store at `PROVISO_DATABASE_URL`. `undefined` if the database is empty and `create` is false. */
export async function openPostgresStore(
  home: string,
  env: Environment,
  { create }: { readonly create: boolean },
): Promise<Store | undefined> {
  const database = connect(settingsOf(env));

  try {
    // A wrong address is told at once. Only a database that has answered is waited for.
    const format = await database.once(() => formatOf(database, database.place));
    if (format === 0 && !create) return void (await database.close());
    if (format < currentFormat) await database.patiently(() => migrate(database));

    return storeOn(database, home, env);
  } catch (error) {
    await database.close();
    throw error;
  }
}

export function storeOn(database: Postgres, home: string, env: Environment): Store {
  const presence = presenceIn(home);
  let runner: string | undefined;
  let last: Promise<OwnLease | undefined> = Promise.resolve(undefined);

  const shared: Shared = {
    database,
    place: database.place,
    runners: postgresRunners(database),
    asks: postgresAsks(database),
    completeExecution: batchCompletions(database),
    runner: () => (runner ??= runnerOf(home, env)),

    lease() {
      const current = last.then(async (lease) => {
        if (lease?.holds()) return lease;

        await lease?.end();
        return takeLease(database, shared.runner(), presence);
      });
      last = current.catch(() => undefined);

      return current;
    },
  };

  return {
    ...journalsIn(database),
    shared,
    commit: (changes) =>
      changes.ask ? commitFor(database, changes.ask, changes) : commit(database, changes),
    blobs: postgresBlobs(database, home),
    locks: leasedLocks(shared, presence),

    async close() {
      await (await last)?.end();
      await database.close();
    },
  };
}
