import * as z from "zod";
import { workflowSchema } from "./schema.ts";

/** The text of `schema/workflow.schema.json`, in the draft that editors know best. */
export function jsonSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(workflowSchema, { target: "draft-7" }), null, 2)}\n`;
}
