import type { Launch } from "../../process/start.ts";
import type { Candidate } from "../../routing/policy.ts";

const patienceMs = 5000;

const answers: readonly Candidate["quota"][] = ["yes", "no"];

/** Runs an agent's `quota` command. Whatever is no clear answer in time is unknown. */
export async function askQuota(launch: Launch, signal: AbortSignal): Promise<Candidate["quota"]> {
  if (signal.aborted) return "unknown";

  const { runCommand } = await import("../../process/run-command.ts");
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, patienceMs);
  signal.addEventListener("abort", abort);

  try {
    const result = await runCommand({ ...launch, signal: stop.signal, onOutput: () => {} });

    return (result.kind === "exited" && answers[result.code]) || "unknown";
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
