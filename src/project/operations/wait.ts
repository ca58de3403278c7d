import * as z from "zod";
import { waitForRun } from "../queries/wait.ts";
import { runView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({
    timeout: z.number().min(0).optional().describe("Give the run as it stands after this many seconds."),
    run,
  }),
  output: runView,
  perform: (ws, options) => waitForRun(ws, options),
});
