import * as z from "zod";
import { exportRun } from "../queries/export.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run }),
  output: "application/jsonl",
  route: "GET /v1/runs/{run}/export",
  perform: (ws, choice) => exportRun(ws, choice),
});
