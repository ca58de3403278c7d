// Sends jobs to sandbox processes, which run `guest/main.ts`, and says in words why one gave no answer.
import pLimit from "p-limit";
import { runUnlessAborted } from "../../core/concurrency.ts";
import type { Failure, Fallible } from "../../core/result.ts";
import { WorkerPool } from "../../process/pool.ts";
import { type WorkerFailure, WorkerProcess } from "../../process/worker-process.ts";
import type { Runtime, SandboxJob, SandboxOutput } from "./protocol.ts";

export const maxRunning = 4;

const idleMs = 10_000;
const cancelled: Failure = { fault: "the code was cancelled" };

const limit = pLimit(maxRunning);
const pools = { python: createPool("python"), javascript: createPool("javascript") };

/** Runs a job in a sandbox. The wait for a free one does not count against `timeoutMs`. */
export async function submit(
  runtime: Runtime,
  job: SandboxJob,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Fallible<SandboxOutput>> {
  const outcome = await runUnlessAborted(limit, signal, () =>
    pools[runtime].use((sandbox) => sandbox.request(job, timeoutMs, signal)),
  );
  if (!outcome) return cancelled;

  return "reply" in outcome ? outcome.reply : describeFailure(outcome.failure, runtime);
}

function createPool(runtime: Runtime): WorkerPool<WorkerProcess<SandboxJob, Fallible<SandboxOutput>>> {
  const program = {
    entry: "sandbox",
    source: "verifiers/sandbox/guest/main.ts",
    nodeOptions: ["--stack-size=4000"],
    argument: runtime,
    env: { TZ: "UTC" },
  };

  return new WorkerPool(() => new WorkerProcess(program), idleMs);
}

function describeFailure(failure: WorkerFailure, runtime: Runtime): Failure {
  if (failure.kind === "stopped") return cancelled;
  if (failure.kind === "error") return { fault: `the sandbox failed: ${failure.message}`, transient: true };

  if (failure.kind === "timeout") {
    const what = failure.hadStarted ? "the code timed out" : "the sandbox did not start";
    return { fault: `${what} after ${failure.ms / 1000} s`, transient: true };
  }

  const cause = failure.signal ?? `exit ${failure.code}`;
  if (failure.output) return { fault: failure.output };
  if (!failure.hadStarted)
    return { fault: `the ${runtime} sandbox could not start (${cause}); reinstall proviso` };

  return ["SIGSEGV", "SIGABRT", "SIGBUS"].includes(cause)
    ? { fault: `the code crashed its sandbox (${cause}), most likely with a value too deep or too large` }
    : { fault: `the sandbox was stopped from outside (${cause})`, transient: true };
}
