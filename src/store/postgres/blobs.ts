import { rm } from "node:fs/promises";
import type { Digest } from "../../core/digest.ts";
import { guarded } from "../failure.ts";
import { piecesOf } from "../files.ts";
import { cutoffOf, graceMs, sweepSpools, totalOf } from "../leftovers.ts";
import { lasting } from "../names.ts";
import { type Adopt, inlineLimit, spoolsIn } from "../spools.ts";
import type { Blobs, Kept, SweepOptions, Swept } from "../store.ts";
import type { Postgres } from "./database.ts";

type Pieces = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export function postgresBlobs(database: Postgres, home: string): Blobs {
  const adopt: Adopt = async (path, digest) => {
    await writeLarge(database, digest, () => piecesOf(path));
    await rm(path);
  };

  return {
    ...spoolsIn(home, adopt),
    missing: (digests) => database.patiently(() => missing(database, digests)),
    read: (digest) => read(database, digest),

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
  const text = "SELECT size, bytes FROM blobs JOIN blob_parts USING (digest) WHERE digest = $1 AND part = $2";
  const partAt = async (part: number): Promise<{ size: number; bytes: Uint8Array } | undefined> =>
    (await database.patiently(() => database.query<never>({ name: "blob part", text }, [digest, part])))
      .rows[0];

  const first = await partAt(0);
  if (!first) return undefined;

  return (async function* () {
    yield first.bytes;

    for (let part = 1, given = first.bytes.length; given < first.size; part++) {
      const next = await partAt(part);
      if (!next) return;

      given += next.bytes.length;
      yield next.bytes;
    }
  })();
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
