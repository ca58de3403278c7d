import * as z from "zod";
import { workflowSchema } from "./schema.ts";

/** The text of `schema/workflow.schema.json`. It uses draft 7, which editors support best. */
export function formatJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(workflowSchema, { target: "draft-7" }), null, 2)}\n`;
}
