import { existsSync } from "node:fs";
import { join } from "node:path";
import { readMove } from "../../store/moved.ts";

/**
 * Returns a warning if this store was copied to a database, or if a database is in use while an embedded
 * store holds records that were never copied.
 */
export function findStoreWarning(home: string): string | undefined {
  const embedded = join(home, "proviso.db");
  const move = readMove(home);

  if (!process.env.PROVISO_DATABASE_URL) {
    return (
      move &&
      `This store stopped when it was copied to ${move.place}. Set PROVISO_DATABASE_URL to see what came after.`
    );
  }
  if (move || !existsSync(embedded)) return undefined;

  return (
    `${embedded} was never copied, so its decisions and uncertain effects count for nothing in this database. ` +
    "`proviso store copy` fills an empty database with it. If it is not needed, move that file aside."
  );
}
