import type { LaunchOptions } from "../../process/start.ts";
import type { Candidate } from "../../routing/policy.ts";

const timeoutMs = 5000;

const quotaByExitCode: readonly Candidate["quota"][] = ["yes", "no"];

/**
 * Runs an agent's `quota` command. Exit code 0 is yes and 1 is no. Any other result, or a timeout, is
 * unknown.
 */
export async function askQuota(launch: LaunchOptions, signal: AbortSignal): Promise<Candidate["quota"]> {
  if (signal.aborted) return "unknown";

  const { runCommand } = await import("../../process/run-command.ts");
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal.addEventListener("abort", abort);

  try {
    const result = await runCommand({ ...launch, signal: stop.signal, onOutput: () => {} });

    return (result.kind === "exited" && quotaByExitCode[result.code]) || "unknown";
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
