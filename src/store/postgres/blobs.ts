import { rm } from "node:fs/promises";
import type { Digest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { guarded } from "../failure.ts";
import { piecesOf } from "../files.ts";
import { cutoffOf, graceMs, sweepSpools, totalOf } from "../leftovers.ts";
import { lasting } from "../names.ts";
import { type Adopt, inlineLimit, spoolsIn } from "../spools.ts";
import type { Blobs, Kept, SweepOptions, Swept } from "../store.ts";
import type { Postgres } from "./database.ts";

type Pieces = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

interface Part {
  /** Of the whole. */
  readonly size: number;
  readonly bytes: Uint8Array | null;
}

export function postgresBlobs(database: Postgres, home: string): Blobs {
  const adopt: Adopt = async (path, digest) => {
    await writeLarge(database, digest, () => piecesOf(path));
    await rm(path);
  };

  return {
    ...spoolsIn(home, adopt),
    missing: (digests) => database.patiently(() => missing(database, digests)),
    read: (digest) => read(database, digest),

    async erase(names) {
      await database.patiently(() => database.query("DELETE FROM blobs WHERE digest = ANY ($1)", [names]));
    },

    sweep: async (keep, options) =>
      totalOf([
        await database.once(() => sweep(database, keep, options)),
        await guarded(home, () => sweepSpools(home, keep, options.dryRun)),
      ]),
  };
}

/** In parts, so that no content is ever whole in memory, and in one transaction, so that none is seen in part. */
export function writeLarge(database: Postgres, digest: Digest, content: () => Pieces): Promise<void> {
  return database.patiently(() =>
    database.transaction(async (session) => {
      await session.query(
        "INSERT INTO blobs VALUES ($1, 0, $2) ON CONFLICT (digest) DO UPDATE SET touched = excluded.touched",
        [digest, Date.now()],
      );
      await session.query("DELETE FROM blob_parts WHERE digest = $1", [digest]);

      let part = 0;
      let size = 0;
      for await (const piece of content()) {
        for (let start = 0; start < piece.length; start += inlineLimit) {
          const bytes = piece.subarray(start, start + inlineLimit);
          await session.query("INSERT INTO blob_parts VALUES ($1, $2, $3)", [digest, part++, bytes]);
        }
        size += piece.length;
      }

      await session.query("UPDATE blobs SET size = $2 WHERE digest = $1", [digest, size]);
    }),
  );
}

async function read(database: Postgres, digest: Digest): Promise<AsyncIterable<Uint8Array> | undefined> {
  const text = `SELECT size, bytes FROM blobs
    LEFT JOIN blob_parts ON blob_parts.digest = blobs.digest AND part = $2 WHERE blobs.digest = $1`;
  const partAt = async (part: number): Promise<Part | undefined> =>
    (await database.patiently(() => database.query<Part>({ name: "blob part", text }, [digest, part])))
      .rows[0];

  const { size = 0, bytes: first } = (await partAt(0)) ?? {};
  if (!first) return undefined;

  return (async function* () {
    yield first;

    for (let part = 1, given = first.length; given < size; part++) {
      const next = await partAt(part);
      if (!next?.bytes) throw cutShort(database, digest, next === undefined);

      given += next.bytes.length;
      yield next.bytes;
    }
  })();
}

function cutShort({ place }: Postgres, digest: Digest, wasSwept: boolean): ProvisoError {
  return wasSwept
    ? new ProvisoError(
        "STORE_UNAVAILABLE",
        `${digest} was removed from ${place} while it was read. Try again.`,
      )
    : new ProvisoError(
        "STORE_CORRUPT",
        `The database ${place} has only part of ${digest}. Restore it from a backup.`,
      );
}

/** Whoever hears that content is there may be about to rely on it, so old content gets a new grace. */
async function missing(database: Postgres, digests: readonly Digest[]): Promise<Digest[]> {
  const now = Date.now();
  // The old rows are picked first. An UPDATE that tested their age itself would skip one that another renews meanwhile.
  const { rows } = await database.query<{ digest: Digest }>(
    `WITH renewed AS (
       UPDATE blobs SET touched = $2
       WHERE digest = ANY (ARRAY(SELECT digest FROM blobs WHERE digest = ANY ($1) AND touched < $3))
       RETURNING digest)
     SELECT digest FROM renewed UNION ALL SELECT digest FROM blobs WHERE digest = ANY ($1) AND touched >= $3`,
    [digests, now, now - graceMs / 2],
  );
  const found = new Set(rows.map(({ digest }) => digest));

  return digests.filter((digest) => !found.has(digest));
}

async function sweep(database: Postgres, keep: Kept, options: SweepOptions): Promise<Swept> {
  const unwanted = `FROM blobs WHERE touched < $1 AND digest NOT LIKE '${lasting}%'
    AND NOT EXISTS (SELECT FROM unnest($2::TEXT[]) AS kept WHERE kept = digest)`;
  const { rows } = await database.query<{ digest: Digest; size: number }>(
    options.dryRun ? `SELECT digest, size ${unwanted}` : `DELETE ${unwanted} RETURNING digest, size`,
    [cutoffOf(keep), [...keep.digests]],
  );
  for (const { digest, size } of rows) options.onRemove?.(digest, size);

  return totalOf(rows.map(({ size }) => ({ removed: 1, bytes: size })));
}
