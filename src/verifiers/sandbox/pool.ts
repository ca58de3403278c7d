import { Places } from "../../core/places.ts";
import type { Got } from "../../core/result.ts";
import type { Answer, Job, Runtime } from "./protocol.ts";
import { cancelled, Sandbox } from "./sandbox.ts";

export const maxRunning = 4;
const idleMs = 10_000;

const idle: Record<Runtime, Map<Sandbox, NodeJS.Timeout>> = { python: new Map(), javascript: new Map() };
const places = new Places(maxRunning);

/** Runs a job in a sandbox that is kept for the next. Waiting for a turn does not count against its time. */
export async function submit(
  runtime: Runtime,
  job: Job,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Got<Answer>> {
  if (!(await places.take(signal))) return cancelled;

  try {
    const sandbox = borrow(runtime);
    const answer = await sandbox.run(job, timeoutMs, signal);
    if (sandbox.alive) keep(runtime, sandbox);

    return answer;
  } finally {
    places.leave();
  }
}

function borrow(runtime: Runtime): Sandbox {
  for (const [sandbox, timer] of idle[runtime]) {
    clearTimeout(timer);
    idle[runtime].delete(sandbox);
    if (sandbox.alive) return sandbox;
  }

  return new Sandbox(runtime);
}

function keep(runtime: Runtime, sandbox: Sandbox): void {
  const retire = (): void => {
    idle[runtime].delete(sandbox);
    sandbox.stop();
  };

  idle[runtime].set(sandbox, setTimeout(retire, idleMs).unref());
}
