import * as z from "zod";
import { formatInbox } from "../queries/inbox/describe.ts";
import { listInbox } from "../queries/inbox/inbox.ts";
import { inboxView } from "../queries/inbox/views.ts";
import { defineOperation } from "./define.ts";
import { text } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({
    run: text.optional().describe("Only this run. Default: those of every worktree."),
  }),
  output: inboxView,
  route: "GET /v1/inbox",
  perform: (ws, { run }) => listInbox(ws, { run }),
  format: formatInbox,
});
