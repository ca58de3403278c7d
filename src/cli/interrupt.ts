// Turns Ctrl-C, SIGTERM and a closed terminal into an `AbortSignal`.
import { isOnTerminal } from "./hangup.ts";

/** The handlers stay, so that a second Ctrl-C cannot leave a step's processes behind. */
export function abortOnInterrupt(announce: () => void = () => {}): AbortSignal {
  const controller = new AbortController();

  controller.signal.addEventListener("abort", announce);
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => controller.abort());
  process.on("SIGHUP", () => isOnTerminal() && controller.abort());

  return controller.signal;
}
