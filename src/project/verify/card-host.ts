import type { Host } from "../../verifiers/execute/host.ts";
import type { Soon } from "../../verifiers/execute/soon.ts";

/** What a card is judged with outside any run. */
export interface CardHost {
  readonly host: Host;
  /** Does one execution with the host. Its model calls count against the budget of the project's workflow. */
  judge<T>(work: (host: Host) => Soon<T>): Soon<T>;
  /** Waits for the executions that are under way, so that their calls are settled. */
  close(): Promise<void>;
}
