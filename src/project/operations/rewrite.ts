import * as z from "zod";
import { getRewrite } from "../commands/rewrites.ts";
import { rewriteView } from "../rewrite-view.ts";
import { defineOperation } from "./define.ts";
import { text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ id: text }),
  operands: ["id"],
  output: rewriteView,
  route: "GET /v1/rewrites/{id}",
  perform: (ws, { id }) => getRewrite(ws, id),
});
