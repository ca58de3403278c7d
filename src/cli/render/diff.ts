// Renders what a reviewer reads before deciding: the changes, and what an approval unlocks.
import type { DecisionSummary, DiffView, SubjectChange, UnlockedStep, Unlocks } from "../../project/views.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style, Tone } from "../terminal/style.ts";
import { wrap } from "../terminal/wrap.ts";
import { renderStatusLine } from "./status-line.ts";
import { formatCount, formatTime } from "./units.ts";

const tones: Readonly<Record<string, Tone>> = { "+": "green", "-": "red", "@": "cyan", "\\": "dim" };

export function renderDiff(view: DiffView, style: Style): string[] {
  const grants = view.grants.length > 0 ? `, which grants ${view.grants.join(", ")}` : "";
  const planMismatch = view.refusals.find(({ code }) => code === "PLAN_MISMATCH");

  return [
    style.paint("bold", escapeForTerminal(`Gate ${view.gate} of run ${view.run}${grants}`)),
    ...view.changes.flatMap((change) => renderChange(change, style)),
    ...renderUnlocks(view.unlocks, style),
    "",
    // The summary comes last, where it is still on the screen when the question is asked.
    escapeForTerminal(formatSummary(view)),
    ...(view.newest
      ? [
          renderStatusLine(
            "warning",
            `Newest decision, which does not settle this gate: ${describeDecision(view.newest)}.`,
            style,
          ),
        ]
      : []),
    ...(planMismatch ? [renderStatusLine("warning", planMismatch.reason, style)] : []),
    ...view.missing.map(({ key, label = key, reason }) =>
      renderStatusLine("failed", `missing ${label}: ${reason}`, style),
    ),
    ...(view.digest === null ? [] : [style.paint("dim", `digest ${escapeForTerminal(view.digest)}`)]),
  ];
}

function formatSummary({ since, changes }: DiffView): string {
  if (since === null) return `No decision yet: ${formatCount(changes.length, "subject")} to decide on.`;

  const what = changes.length === 0 ? "Nothing" : formatCount(changes.length, "subject");

  return `${what} changed since the last decision: ${describeDecision(since)}.`;
}

function describeDecision({ decision, actor, signed_by, run, at, comment }: DecisionSummary): string {
  const who = `${signed_by?.join(", ") ?? actor}${run ? ` in run ${run}` : ""}`;

  return `${decision.replaceAll("_", " ")} by ${who}, ${formatTime(at)}${comment ? ` (${comment})` : ""}`;
}

function renderUnlocks({ operations, budgets }: Unlocks, style: Style): string[] {
  const unlocked = [
    ...operations,
    ...budgets.map(({ id, max, currency, steps }) => ({
      name: `spending up to ${max} ${currency} from ${id}`,
      steps,
    })),
  ];

  return unlocked.flatMap(({ name, steps }) =>
    steps.length === 0
      ? []
      : [
          "",
          style.paint("bold", escapeForTerminal(`Approving unlocks ${name}`)),
          ...steps.flatMap((step) => renderStep(step, style)),
        ],
  );
}

function renderStep({ id, kind, command, handler, prompt }: UnlockedStep, style: Style): string[] {
  const text = handler ?? prompt ?? (Array.isArray(command) ? JSON.stringify(command) : command);
  if (typeof text !== "string") return [escapeForTerminal(`step ${id} (${kind})`)];

  const verb = handler ? "calls the handler" : prompt ? "asks an agent" : "runs";

  // The space keeps a line that starts with + or - from looking like a change.
  return [
    escapeForTerminal(`step ${id} ${verb}`),
    ...text
      .trimEnd()
      .split("\n")
      .flatMap((line) => renderLine(` ${line}`, style)),
  ];
}

function renderChange({ key, label = key, change, patch, note }: SubjectChange, style: Style): string[] {
  const lines = patch ? patch.replace(/\n$/, "").split("\n") : [];

  return [
    "",
    ...wrap(escapeForTerminal(label), style.columns - 10).map((row, index) =>
      index === 0 ? `${change} ${style.paint("bold", row)}` : `${style.paint("dim", "┆")} ${row}`,
    ),
    ...(note ? renderLine(`\\ ${note}`, style) : []),
    ...lines.flatMap((line) => renderLine(line, style)),
  ];
}

/** A continued row has a gutter of its own, or its text could pose as a line added or removed. */
function renderLine(line: string, style: Style): string[] {
  const tone = tones[line.charAt(0)];

  return wrap(escapeForTerminal(line), style.columns - 2).map(
    (row, index) => `${style.paint("dim", index === 0 ? "│" : "┆")} ${tone ? style.paint(tone, row) : row}`,
  );
}
