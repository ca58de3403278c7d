import * as z from "zod";
import { audit } from "../queries/audit.ts";
import { auditView } from "../views.ts";
import { defineOperation } from "./define.ts";

export const operation = defineOperation({
  input: z.strictObject({}),
  output: auditView,
  route: "GET /v1/audit",
  perform: (ws) => audit(ws),
});
