import type { Host } from "../../verifiers/execute/host.ts";

/** The host that runs a card outside any run, with the budget that pays for it. */
export interface CardHost {
  readonly host: Host;
  /** Runs one execution. Its model calls count against the budget of the project's workflow. */
  judge<T>(work: (host: Host) => Promise<T>): Promise<T>;
  /** Waits for the executions that are under way, so that their calls are settled. */
  close(): Promise<void>;
}
