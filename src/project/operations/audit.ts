import * as z from "zod";
import { audit } from "../queries/audit.ts";
import { auditView } from "../views.ts";
import { defineOperation } from "./define.ts";
import { run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ run: run.describe("Only this run. Default: the whole store.") }),
  output: auditView,
  route: "GET /v1/runs/{run}/audit",
  perform: (ws, choice) => audit(ws, choice),
});
