import { entrypoint, task } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { count, mode, report, runId, step } from "./work.js";

const checkpointer = SqliteSaver.fromConnString("checkpoints.db");
// The driver's default in WAL mode is NORMAL, whose last commits a power cut can undo.
checkpointer.db.pragma("synchronous = FULL");

// A task costs one commit, where a node of a StateGraph costs two.
const durableStep = task("step", step);

const workflow = entrypoint({ name: "bench", checkpointer }, async () => {
  let n = 0;
  while (n < count) n = await durableStep(n);

  return "succeeded";
});

const config = { configurable: { thread_id: runId }, durability: "sync" };

await report(() => workflow.invoke(mode === "resume" ? null : {}, config));
