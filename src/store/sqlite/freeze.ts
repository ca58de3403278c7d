import { join } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { guarded } from "../failure.ts";
import { fileNameOf, namesIn } from "../files.ts";
import { type Move, recordMove } from "../moved.ts";
import { busyTimeoutMs } from "./database.ts";
import { type Connection, connect } from "./driver.ts";
import { isLocked } from "./locks.ts";

/**
 * Ends all writing to the store, unless a server or a run's writer is at work. Both files are held meanwhile,
 * so a writer that comes after the look at the locks commits nothing, and so starts nothing.
 */
export function freeze(home: string, move: Move): Promise<void> {
  return guarded(home, () => {
    const held: Connection[] = [];

    try {
      for (const file of ["proviso.db", "server.db"]) {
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
  const held = namesIn(folder).filter((name) => isLocked(join(folder, name)));
  if (held.length === 0) return;

  throw new ProvisoError(
    "STORE_BUSY",
    held.includes(fileNameOf("server"))
      ? `A server is serving the store at ${home}, so nothing was copied. Stop it, and try again.`
      : `A run is being driven in the store at ${home}, so nothing was copied. ` +
          "Find it with `proviso runs`, and try again once it waits or has ended.",
  );
}
