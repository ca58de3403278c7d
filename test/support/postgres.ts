import { afterAll } from "vitest";
import {
  createDatabase,
  type PostgresServer,
  postgresPrograms,
  startPostgres,
} from "../../scripts/services/postgres.ts";

const absent = "PostgreSQL is not installed: there is no initdb on PATH or in /usr/lib/postgresql.";
if (!postgresPrograms && process.env.CI) throw new Error(absent);
if (!postgresPrograms) console.warn(`${absent} Its tests are skipped.`);

export const noPostgres = !postgresPrograms;

/**
 * One real server for a file, started by the first test that asks.
 *
 * ```ts
 * const postgres = usePostgres();
 * test.skipIf(noPostgres)("a run is stored", async ({ scratch }) => {
 *   const project = scratch(files);
 *   project.env.PROVISO_DATABASE_URL = await postgres.database();
 * });
 * ```
 */
export function usePostgres() {
  let starting: Promise<PostgresServer> | undefined;
  const server = () => (starting ??= startPostgres());

  afterAll(async () => (await starting)?.remove());

  return { server, database: async () => createDatabase((await server()).url) };
}
