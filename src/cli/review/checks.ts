// Shows a reviewer what a run's checks said.
import { stripVTControlCharacters } from "node:util";
import type { GateView, RunView } from "../../project/views.ts";
import { renderStatusLine } from "../render/status-line.ts";
import { formatShortList } from "../render/units.ts";
import type { RunsClient } from "../runs-client.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { wrap } from "../terminal/wrap.ts";

const verbs: Partial<Record<GateView["state"], string>> = {
  satisfied: "passed",
  rejected: "failed",
  waived: "was waived",
  blocked_upstream: "is blocked",
};

/** How many of its last lines of output are shown for a check that passed, and for any other. */
const tailLines = { passed: 1, other: 8 };

/** Each check that the run has reached, advisory ones too, with the end of what it printed. */
export async function renderChecks(runs: RunsClient, view: RunView, style: Style): Promise<string[]> {
  const { run, gates, steps } = view;
  const checks = gates.filter(({ id }) => steps.some((step) => step.id === id && step.visits > 0));
  const { attempts } = await runs.call("log", { run });
  const lines: string[] = [];

  for (const check of checks) {
    // A human gate makes no attempt, and neither does a group of steps.
    const last = attempts.findLast(({ step }) => step === check.id);
    if (!last && check.level === "human_oracle") continue;

    lines.push(renderStatusLine(check.state, describeCheck(check, last?.reason), style));
    if (!last || check.changed.length > 0) continue;

    const { text } = await runs.call("lines", { run, attempt: `${last.id}` });
    const count = check.state === "satisfied" ? tailLines.passed : tailLines.other;
    const tail = text
      .split(/[\r\n]/)
      .filter((line) => line.trim())
      .slice(-count);

    lines.push(...tail.map((line) => renderOutputLine(line, style)));
  }

  return lines.length > 0 ? ["", style.paint("bold", "Checks"), ...lines] : [];
}

function describeCheck({ id, level, state, changed }: GateView, reason: string | null | undefined): string {
  const detail =
    changed.length > 0 ? `${formatShortList(changed)} changed since` : state === "rejected" && reason;

  return `${id} ${verbs[state] ?? `is ${state}`}${level === "advisory_signal" ? " (advisory)" : ""}${detail ? `: ${detail}` : ""}`;
}

/** One row at most, so that a check's output cannot push the change off the screen. */
function renderOutputLine(line: string, style: Style): string {
  const [row = ""] = wrap(
    escapeForTerminal(stripVTControlCharacters(line)),
    Math.min(style.columns - 4, 200),
  );

  return style.paint("dim", `  │ ${row}`);
}
