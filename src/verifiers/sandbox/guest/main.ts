// The program of a sandbox process. It loads the interpreter that its argument names, and runs jobs in it.
import { serveRequests, startWatchdog } from "../../../process/worker-child.ts";
import { limits, outOfMemory } from "../limits.ts";
import type { SandboxJob } from "../protocol.ts";

startWatchdog(limits.processBytes, outOfMemory);

const { perform } =
  process.argv[2] === "python" ? await import("./python.ts") : await import("./javascript.ts");

serveRequests((job: SandboxJob) => {
  try {
    // Memory that a job has taken is rarely given back, and would count against the next one.
    return { reply: perform(job), isSpent: process.memoryUsage.rss() > limits.memoryBytes };
  } catch (error) {
    const cause =
      error instanceof RangeError ? "its calls or values are nested too deeply" : String(error).slice(0, 200);

    return { reply: { fault: `the code crashed its sandbox: ${cause}` }, isSpent: true };
  }
});
