// What the front doors show of a push that rewrites or deletes a remote's history.
import * as z from "zod";
import type { Infer } from "./view-parts.ts";

export const requestedRewrite = z.object({
  id: z.string(),
  remote: z.string(),
  url: z.string(),
  ref: z.string(),
  from: z.string(),
  /** `null` for a deletion. */
  to: z.string().nullable(),
});

export const rewriteView = requestedRewrite.extend({
  run: z.string(),
  /** Finishes the sentence "The push would". */
  summary: z.string(),
  state: z.enum(["waiting", "approved", "rejected", "expired"]),
  /** The commits that the remote would lose, newest first. `null` if this clone lacks them. */
  dropped: z
    .object({
      total: z.int(),
      commits: z.array(z.object({ id: z.string(), author: z.string(), subject: z.string() })),
    })
    .nullable(),
  next: z.array(z.string()),
});

export type RewriteView = Infer<typeof rewriteView>;
