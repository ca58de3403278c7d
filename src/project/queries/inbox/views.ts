// What the inbox answers with.
import * as z from "zod";
import { requestedRewrite } from "../../rewrite-view.ts";
import { type Infer, texts } from "../../view-parts.ts";
import { inboxView as recorded, worktreeView } from "../../views.ts";

/** One thing that waits for a person. */
const inboxItem = recorded.shape.items.element.extend({
  /** Names this wait. It stays the same through edits, resumes and refusals, until somebody answers. */
  id: z.string(),
  for: z.enum([...recorded.shape.items.element.shape.for.options, "rewrite"]),
  /** For a `rewrite`: a force-push or deletion that was refused. `step` is then its ref. */
  rewrite: requestedRewrite.optional(),
  /** Absent for a run of the main checkout that is seen from there. */
  worktree: worktreeView.optional(),
  /** For a `decision`: the run has not stopped for it, but the last decision no longer holds. */
  lapsed: z.literal(true).optional(),
  /** For a `decision`: how many subjects differ from those of the last one. */
  changed: z.int().optional(),
  /** For a `decision`: the operation that a hook or `authorize` has refused for want of it, and when it first did. */
  refused: z.object({ operation: z.string(), at: z.string() }).optional(),
});

export const inboxView = recorded.extend({
  /** Oldest first. */
  items: z.array(inboxItem),
  /** Why the list may be incomplete, or why a notification was not sent. Absent if there is none. */
  warnings: texts.optional(),
});

export type InboxItem = Infer<typeof inboxItem>;
export type RunWait = Omit<InboxItem, "id" | "worktree">;
export type InboxView = Infer<typeof inboxView>;
