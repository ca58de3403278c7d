// Stops all writing to an embedded store, so that `store copy` reads a final state.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { withStoreErrors } from "../failure.ts";
import { listNames, toFileName } from "../files.ts";
import { type Move, recordMove } from "../moved.ts";
import { busyTimeoutMs } from "./database.ts";
import { type Connection, connect } from "./driver.ts";
import { isLocked } from "./locks.ts";

/**
 * Marks the store as moved, unless a server or a run is active. Both database files are write-locked meanwhile, so a
 * writer that starts after the check commits nothing, and therefore starts no effect.
 */
export function freeze(home: string, move: Move): Promise<void> {
  return withStoreErrors(home, () => {
    const held: Connection[] = [];

    try {
      for (const file of ["proviso.db", "server.db"].filter((name) => existsSync(join(home, name)))) {
        const connection = connect(join(home, file), "mode=rw");
        held.push(connection);
        connection.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}; BEGIN IMMEDIATE`);
      }

      refuseInUse(home);
      recordMove(home, move);
    } finally {
      for (const connection of held) connection.close();
    }
  });
}

function refuseInUse(home: string): void {
  const folder = join(home, "locks");
  const held = listNames(folder).filter((name) => isLocked(join(folder, name)));
  if (held.length === 0) return;

  throw new ProvisoError(
    "STORE_BUSY",
    held.includes(toFileName("server"))
      ? `A server is serving the store at ${home}, so nothing was copied. Stop it, and try again.`
      : `A run is being driven in the store at ${home}, so nothing was copied. ` +
          "Find it with `proviso runs`, and try again once it waits or has ended.",
  );
}
