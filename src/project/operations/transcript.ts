import * as z from "zod";
import { getTranscript } from "../queries/transcript.ts";
import { transcriptView } from "../queries/views.ts";
import { defineOperation } from "./define.ts";
import { count, text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run: text, attempt: text, offset: count.optional() }),
  output: transcriptView,
  route: "GET /v1/runs/{run}/attempts/{attempt}/transcript",
  perform: (ws, { run, attempt, offset }) => getTranscript(ws, run, attempt, offset),
});
