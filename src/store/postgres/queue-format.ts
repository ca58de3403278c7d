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

export const queueFormat: readonly string[] = [tables, enqueue];
