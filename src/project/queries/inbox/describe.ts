// Puts the inbox into words, for lists and notifications. Nothing here is escaped.
import type { InboxItem, InboxView } from "./views.ts";

export function formatInbox(view: InboxView): string[] {
  const lines = view.items.map((item) => `${item.run}  ${describeWait(item)}`);

  return [...(lines.length > 0 ? lines : ["Nothing waits for a person."]), ...listInboxWarnings(view)];
}

export function listInboxWarnings({ broken, warnings = [] }: InboxView): string[] {
  return [
    ...broken.map((run) => `${run}  its journal is broken, so nobody knows what it waits for`),
    ...warnings,
  ];
}

export function describeWait(item: InboxItem): string {
  const { workflow, worktree, step, budget, refused, changed, grants = [] } = item;
  const needs: Record<InboxItem["for"], string> = {
    decision: "a decision",
    resolution: "a resolution",
    budget: `the budget ${budget}`,
    callback: "an answer",
    resume: "a resume",
    rewrite: `approval to ${item.rewrite?.to ? "overwrite" : "delete"} it on ${item.rewrite?.remote}`,
  };

  const place = worktree?.name ? ` in the worktree ${worktree.name}` : "";
  const notes = [
    refused ? `${refused.operation} was refused` : grants.length > 0 && `grants ${grants.join(", ")}`,
    changed && `${changed} ${changed === 1 ? "subject" : "subjects"} changed`,
  ].filter(Boolean);

  return `${workflow}${place}: ${step} waits for ${needs[item.for]}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}
