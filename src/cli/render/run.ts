import type { RunView } from "../../project/views.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked, renderNext } from "./marks.ts";

/** The last lines of whatever stopped a run: where it stands, why, and what to type next. */
export function renderStop(view: RunView, style: Style): string[] {
  return [renderHeadline(view, style), ...renderOutlook(view, style)];
}

export function renderHeadline({ run, workflow, status, waiting }: RunView, style: Style): string {
  const verb = {
    succeeded: "",
    failed: "",
    cancelled: "was ",
    running: "is ",
    waiting: "is ",
    uncertain: "is ",
  };

  return marked(
    waiting.length > 0 && status === "succeeded" ? "waiting" : status,
    `Run ${run} of ${workflow} ${verb[status]}${status}.`,
    style,
  );
}

export function renderOutlook(view: RunView, style: Style): string[] {
  const warnings = [
    view.workflow_changed && "The workflow file has changed. This run keeps the plan that it started with.",
    view.revoked && "Its plan is revoked.",
  ];

  return [
    ...warnings.flatMap((warning) => (warning ? [marked("warning", warning, style)] : [])),
    ...(view.reason === null ? [] : [`Why:  ${visible(view.reason)}`]),
    ...renderNext(view.next, style),
  ];
}

export function renderResolution(step: string, resolution: string, view: RunView, style: Style): string[] {
  return [marked("passed", `Resolved ${step}: ${resolution}.`, style), ...renderStop(view, style)];
}
