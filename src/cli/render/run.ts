// Renders the summary of a run: its status, cost, reason for stopping and next commands.
import type { RunView, WaitingView } from "../../project/views.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { formatBudget, formatCost } from "./cost.ts";
import { renderNext, renderStatusLine } from "./status-line.ts";

/** The last lines printed when a run stops: its status, the reason, and what to type next. */
export function renderRunSummary(view: RunView, style: Style): string[] {
  return [renderHeadline(view, style), ...renderRunDetails(view, style)];
}

export function renderHeadline(
  { run, workflow, status, waiting, gates, reason }: RunView,
  style: Style,
): string {
  // Only a run that was judged by its gates has a reason once it has succeeded.
  if (status === "succeeded" && reason !== null && gates.some(({ blocking }) => blocking)) {
    const words = `Run ${run} of ${workflow} succeeded earlier, but its gates no longer hold.`;

    return renderStatusLine(waiting.length > 0 ? "waiting" : "failed", words, style);
  }

  const verb = {
    succeeded: "",
    failed: "",
    cancelled: "was ",
    running: "is ",
    waiting: "is ",
    uncertain: "is ",
  };

  return renderStatusLine(
    waiting.length > 0 && status === "succeeded" ? "waiting" : status,
    `Run ${run} of ${workflow} ${verb[status]}${status}.`,
    style,
  );
}

function describeOtherWorktree({ name, dir }: NonNullable<RunView["worktree"]>): string {
  const worktree = name === null ? "the main checkout" : `the worktree ${name}`;

  return escapeForTerminal(`It belongs to ${worktree}, ${dir === null ? "which is gone" : `in ${dir}`}.`);
}

export function renderRunDetails(view: RunView, style: Style): string[] {
  const warnings = [
    view.workflow_changed && "The workflow file has changed. This run keeps the plan that it started with.",
    view.elsewhere &&
      `Its files are with the runner ${escapeForTerminal(view.runner ?? "")}, and are not knowable from here.`,
    !view.elsewhere && view.worktree?.here === false && describeOtherWorktree(view.worktree),
    view.revoked && "Its plan is revoked.",
    view.replaced &&
      "A person has replaced its plan with a newer one. It may finish its own steps, and authorizes nothing else.",
  ];

  return [
    ...warnings.flatMap((warning) => (warning ? [renderStatusLine("warning", warning, style)] : [])),
    ...renderCost(view),
    ...(view.reason === null ? [] : [`Why:  ${escapeForTerminal(view.reason)}`]),
    ...view.waiting.flatMap(renderSuggestions),
    ...renderNext(view.next, style),
  ];
}

function renderCost({ cost, budgets }: RunView): string[] {
  const lines = [...(cost ? [formatCost(cost)] : []), ...budgets.map(formatBudget)];

  return lines.map((line, index) => `${index === 0 ? "Cost:" : "     "} ${escapeForTerminal(line)}`);
}

function renderSuggestions({ suggestions }: WaitingView): string[] {
  if (!suggestions) return [];

  const { decision, reasons, agent } = suggestions;
  const words = `${decision} (${reasons.join("; ")})${agent ? `, with the agent ${agent.name}` : ""}`;

  return [`Hint: ${escapeForTerminal(words)}`];
}

export function renderAnswer(step: string, answer: string, view: RunView, style: Style): string[] {
  const stop = renderRunSummary({ ...view, waiting: [] }, style);

  return [renderStatusLine("passed", `Answered ${step}: ${answer}.`, style), ...stop];
}

export function renderResolution(step: string, resolution: string, view: RunView, style: Style): string[] {
  return [
    renderStatusLine("passed", `Resolved ${step}: ${resolution}.`, style),
    ...renderRunSummary(view, style),
  ];
}
