const interrupts = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The handlers stay, so that a second Ctrl-C cannot leave a step's processes behind. */
export function abortOnInterrupt(announce: () => void = () => {}): AbortSignal {
  const controller = new AbortController();

  controller.signal.addEventListener("abort", announce);
  for (const name of interrupts) process.on(name, () => controller.abort());

  return controller.signal;
}
