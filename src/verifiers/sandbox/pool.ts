import type { Got } from "../evidence.ts";
import type { Answer, Job, Runtime } from "./protocol.ts";
import { cancelled, Sandbox } from "./sandbox.ts";

export const maxRunning = 4;
const idleMs = 10_000;

const idle: Record<Runtime, Map<Sandbox, NodeJS.Timeout>> = { python: new Map(), javascript: new Map() };
const waiting = new Set<() => void>();
let running = 0;

/** Runs a job in a sandbox that is kept for the next. Waiting for a turn does not count against its time. */
export async function submit(
  runtime: Runtime,
  job: Job,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Got<Answer>> {
  if (!(await takeTurn(signal))) return cancelled;

  try {
    const sandbox = borrow(runtime);
    const answer = await sandbox.run(job, timeoutMs, signal);
    if (sandbox.alive) keep(runtime, sandbox);

    return answer;
  } finally {
    passTurn();
  }
}

async function takeTurn(signal: AbortSignal | undefined): Promise<boolean> {
  if (signal?.aborted) return false;

  if (running < maxRunning) {
    running++;

    return true;
  }

  return new Promise((resolve) => {
    const leave = (): void => {
      waiting.delete(wake);
      resolve(false);
    };
    const wake = (): void => {
      waiting.delete(wake);
      signal?.removeEventListener("abort", leave);
      resolve(true);
    };

    waiting.add(wake);
    signal?.addEventListener("abort", leave, { once: true });
  });
}

function passTurn(): void {
  const [wake] = waiting;

  if (wake) wake();
  else running--;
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
