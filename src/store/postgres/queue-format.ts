/** `turns` holds no rows: writers that clash lock it. `settings` holds one. */
const tables = `
  CREATE TABLE turns ();
  CREATE TABLE settings (id INTEGER PRIMARY KEY CHECK (id = 1), document TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS jobs_in_hand ON graphile_worker._private_jobs (locked_by) WHERE locked_by IS NOT NULL`;

/**
 * graphile-worker's `add_jobs` uses up a value of a 32-bit sequence at each call, and fails for good once they
 * are gone. So this writes to its tables, which is why its version is pinned. A job is given up by its task,
 * never by the queue: it gets as many attempts as the queue can count.
 */
const enqueue = `
  CREATE FUNCTION enqueue(jobs JSON) RETURNS VOID LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO graphile_worker._private_tasks (identifier)
      SELECT DISTINCT task FROM json_to_recordset(jobs) AS job (task TEXT)
      WHERE NOT EXISTS (SELECT FROM graphile_worker._private_tasks WHERE identifier = task)
      ORDER BY task ON CONFLICT DO NOTHING;

    INSERT INTO graphile_worker._private_jobs (task_id, payload, run_at, max_attempts, priority, key, flags)
      SELECT (SELECT id FROM graphile_worker._private_tasks WHERE identifier = task), payload,
        coalesce(to_timestamp(at / 1000), now()), 32767, coalesce(priority, 0), key,
        (SELECT jsonb_object_agg(flag, TRUE) FROM unnest(flags) AS flag)
      FROM json_to_recordset(jobs)
        AS job (task TEXT, payload JSON, at FLOAT8, priority SMALLINT, key TEXT, flags TEXT[]);

    PERFORM pg_notify('jobs:insert', json_build_object('count', json_array_length(jobs))::TEXT);
  END $$`;

/** Its plan is made once, maybe while the tables are empty, so it is held to their primary keys. */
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

export const queueFormat: readonly string[] = [tables, enqueue, complete];
