import type { RunView, WaitingView } from "../../project/views.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { budgetInWords, costInWords } from "./cost.ts";
import { marked, renderNext } from "./marks.ts";

/** The last lines of whatever stopped a run: where it stands, why, and what to type next. */
export function renderStop(view: RunView, style: Style): string[] {
  return [renderHeadline(view, style), ...renderOutlook(view, style)];
}

export function renderHeadline(
  { run, workflow, status, waiting, gates, reason }: RunView,
  style: Style,
): string {
  // Only a run that was judged by its gates has a reason once it has succeeded.
  if (status === "succeeded" && reason !== null && gates.some(({ blocking }) => blocking)) {
    const words = `Run ${run} of ${workflow} succeeded earlier, but its gates no longer hold.`;

    return marked(waiting.length > 0 ? "waiting" : "failed", words, style);
  }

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
    view.elsewhere &&
      `Its files are with the runner ${visible(view.runner ?? "")}, and are not knowable from here.`,
    view.revoked && "Its plan is revoked.",
    view.replaced &&
      "A person has replaced its plan with a newer one. It may finish its own steps, and authorizes nothing else.",
  ];

  return [
    ...warnings.flatMap((warning) => (warning ? [marked("warning", warning, style)] : [])),
    ...renderCost(view),
    ...(view.reason === null ? [] : [`Why:  ${visible(view.reason)}`]),
    ...view.waiting.flatMap(renderSuggestions),
    ...renderNext(view.next, style),
  ];
}

function renderCost({ cost, budgets }: RunView): string[] {
  const lines = [...(cost ? [costInWords(cost)] : []), ...budgets.map(budgetInWords)];

  return lines.map((line, index) => `${index === 0 ? "Cost:" : "     "} ${visible(line)}`);
}

function renderSuggestions({ suggestions }: WaitingView): string[] {
  if (!suggestions) return [];

  const { decision, reasons, agent } = suggestions;
  const words = `${decision} (${reasons.join("; ")})${agent ? `, with the agent ${agent.name}` : ""}`;

  return [`Hint: ${visible(words)}`];
}

export function renderAnswer(step: string, answer: string, view: RunView, style: Style): string[] {
  const stop = renderStop({ ...view, waiting: [] }, style);

  return [marked("passed", `Answered ${step}: ${answer}.`, style), ...stop];
}

export function renderResolution(step: string, resolution: string, view: RunView, style: Style): string[] {
  return [marked("passed", `Resolved ${step}: ${resolution}.`, style), ...renderStop(view, style)];
}
