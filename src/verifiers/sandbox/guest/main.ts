import { limits } from "../limits.ts";
import type { Job, Reply } from "../protocol.ts";
import { startWatchdog } from "./watchdog.ts";

const [runtime, parent] = process.argv.slice(2);

startWatchdog(Number(parent));

const { perform } = runtime === "python" ? await import("./python.ts") : await import("./javascript.ts");

/** Memory that a job has swollen is rarely given back, and would count against the next one. */
function replyTo(job: Job): Reply {
  try {
    return { ...perform(job), spent: process.memoryUsage.rss() > limits.memoryBytes };
  } catch (error) {
    const cause =
      error instanceof RangeError ? "its calls or values are nested too deeply" : String(error).slice(0, 200);

    return { fault: `the code crashed its sandbox: ${cause}`, spent: true };
  }
}

process.on("message", (job: Job) => process.send?.(replyTo(job)));
process.send?.("ready");
