// The part of format 1 that the queue uses. This SQL is released: change it with a new migration.

/** `turns` has no rows: writers lock it to take turns after a serialization failure. `settings` has one row. */
const tables = `
  CREATE TABLE turns ();
  CREATE TABLE settings (id INTEGER PRIMARY KEY CHECK (id = 1), document TEXT NOT NULL)`;

/**
 * Completes a batch of executions. It is planned once, maybe while the tables are empty, so the settings force it to
 * use their primary keys.
 */
const complete = `
  CREATE FUNCTION complete_executions(lease_id TEXT, now_ms BIGINT, tenants TEXT, ids TEXT, results TEXT)
  RETURNS INTEGER[] LANGUAGE plpgsql
  SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_material = off
  SET plan_cache_mode = force_generic_plan SET jit = off AS $$
  DECLARE places INTEGER[];
  BEGIN
    PERFORM proviso.hold(lease_id);

    WITH completed AS (
      UPDATE proviso.executions e SET status = 'completed', due_at = NULL, ended_at = now_ms, result = given.result
      FROM unnest(string_to_array(tenants, chr(10)), string_to_array(ids, chr(10)), string_to_array(results, chr(10)))
        WITH ORDINALITY AS given (tenant, id, result, place)
      WHERE e.tenant = given.tenant AND e.id = given.id AND e.status = 'pending' AND e.failures = 0
        AND (e.binding_id IS NULL OR NOT EXISTS (
          SELECT FROM proviso.watches w WHERE w.tenant = e.tenant AND w.execution_id = e.id OFFSET 0))
      RETURNING given.place)
    SELECT array_agg(place) INTO places FROM completed;

    RETURN places;
  END $$`;

export const queueFormat: readonly string[] = [tables, complete];
