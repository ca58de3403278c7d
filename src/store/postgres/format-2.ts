// Format 2 uses the queue through graphile-worker's public functions alone. Queued jobs stay where they are.
// Journals also gain events that a reader of format 1 would misjudge.

/** Only a handler gives a job up, so each gets as many attempts as the queue can count. */
const enqueue = `
  DROP INDEX IF EXISTS graphile_worker.jobs_in_hand;

  CREATE OR REPLACE FUNCTION enqueue(jobs JSON) RETURNS VOID LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM FROM graphile_worker.add_jobs(ARRAY(
      SELECT (task, payload, NULL, to_timestamp(at / 1000), 32767, key, priority, flags)::graphile_worker.job_spec
      FROM json_to_recordset(jobs)
        AS job (task TEXT, payload JSON, at FLOAT8, priority SMALLINT, key TEXT, flags TEXT[])));
  END $$`;

/**
 * `queue_pools` says under which lease each of graphile-worker's pools runs.
 *
 * The library can only unlock all of a pool's jobs together. So `release_jobs` keeps those that are still
 * running from others by postponing them, and notes them as `kept`. Its next call for that pool makes them due
 * again, whether the pool's own process makes it or another does once the lease has run out.
 */
const pools = `
  CREATE TABLE queue_pools (id TEXT PRIMARY KEY, lease TEXT NOT NULL, kept BIGINT[] NOT NULL DEFAULT '{}');

  CREATE FUNCTION release_jobs(lease_id TEXT, pool_id TEXT, running BIGINT[]) RETURNS INTEGER LANGUAGE plpgsql AS $$
  DECLARE was_kept BIGINT[]; freed INTEGER;
  BEGIN
    PERFORM proviso.hold(lease_id);
    SELECT kept INTO was_kept FROM proviso.queue_pools WHERE id = pool_id FOR UPDATE;
    SELECT count(*) INTO freed FROM graphile_worker.jobs WHERE locked_by = pool_id AND id <> ALL (running);

    PERFORM graphile_worker.force_unlock_workers(ARRAY[pool_id]);
    PERFORM FROM graphile_worker.reschedule_jobs(was_kept, run_at := now());
    PERFORM FROM graphile_worker.reschedule_jobs(running, run_at := now() + INTERVAL '100 years');

    IF cardinality(running) = 0 THEN DELETE FROM proviso.queue_pools WHERE id = pool_id;
    ELSE UPDATE proviso.queue_pools SET kept = running WHERE id = pool_id;
    END IF;
    RETURN freed;
  END $$`;

export const format2: readonly string[] = [enqueue, pools];
