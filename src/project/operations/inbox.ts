import * as z from "zod";
import { listInbox } from "../queries/inbox/inbox.ts";
import { type InboxItem, inboxView } from "../views.ts";
import { defineOperation } from "./define.ts";

function describeItem({ run, workflow, step, budget, for: what }: InboxItem): string {
  const needs = {
    decision: "a decision",
    resolution: "a resolution",
    budget: `the budget ${budget}`,
    callback: "an answer",
    resume: "a resume",
  };

  return `${run}  ${workflow}: ${step} waits for ${needs[what]}`;
}

export const operation = defineOperation({
  input: z.strictObject({}),
  output: inboxView,
  route: "GET /v1/inbox",
  perform: (ws) => listInbox(ws),
  format: ({ items, broken }) => [
    ...(items.length === 0 ? ["Nothing waits for a person."] : items.map(describeItem)),
    ...broken.map((run) => `${run}  its journal is broken, so nobody knows what it waits for`),
  ],
});
