import { DBOS } from "@dbos-inc/dbos-sdk";
import { count, mode, report, runId, step, url } from "./work.js";

const durableStep = DBOS.registerStep(step, { name: "step" });

const workflow = DBOS.registerWorkflow(
  async () => {
    let n = 0;
    while (n < count) n = await durableStep(n);

    return "succeeded";
  },
  { name: "bench" },
);

DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, logLevel: "error", enableOTLP: false });
// Launching also recovers whatever was left unfinished.
await DBOS.launch();

await report(async () => {
  const handle =
    mode === "resume"
      ? DBOS.retrieveWorkflow(runId)
      : await DBOS.startWorkflow(workflow, { workflowID: runId })();

  return handle.getResult();
});
await DBOS.shutdown();
