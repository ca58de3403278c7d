import * as z from "zod";
import { type InboxView, inbox } from "../../../service/runs/inbox.ts";
import { type Route, route } from "../../route.ts";
import { reading } from "./look.ts";
import { runView, texts } from "./run-view.ts";
import { decisionSummary } from "./views.ts";

const item = runView.shape.waiting.element.extend({
  for: z.enum([...runView.shape.waiting.element.shape.for.options, "resume"]),
  run: z.string(),
  workflow: z.string(),
  since: z.string(),
  grants: texts.optional(),
  decided_elsewhere: decisionSummary.extend({ used: z.boolean() }).optional(),
  cancelled: z.literal(true).optional(),
  other_doubt: runView.shape.other_doubt,
  totals: runView.shape.budgets.element.optional(),
  needs: z
    .object({ max: z.string(), max_per_call: z.string(), max_tokens: z.int().nullable() })
    .partial()
    .optional(),
  doubt: z
    .object({
      attempt: z.int(),
      item: z.string().nullable(),
      reason: z.string(),
      answers: z.array(z.enum(["done", "retry", "fail"])),
    })
    .optional(),
});

export const inboxRoute: Route = route({
  ...reading,
  path: "/v1/inbox",
  summary: "List what waits for a person, oldest first",
  reply: z.object({ items: z.array(item), broken: texts }) satisfies z.ZodType<InboxView>,
  handle: ({ service, principal }) => inbox(service, principal),
});
