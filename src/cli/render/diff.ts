import type { Change, DiffView } from "../../project/views.ts";
import { visible } from "../terminal/inert.ts";
import type { Style, Tone } from "../terminal/style.ts";
import { wrap } from "../terminal/wrap.ts";
import { marked } from "./marks.ts";
import { count, moment } from "./units.ts";

const tones: Readonly<Record<string, Tone>> = { "+": "green", "-": "red", "@": "cyan", "\\": "dim" };

export function renderDiff(view: DiffView, style: Style): string[] {
  const grants = view.grants.length > 0 ? `, which grants ${view.grants.join(", ")}` : "";

  return [
    style.paint("bold", visible(`Gate ${view.gate} of run ${view.run}${grants}`)),
    ...view.changes.flatMap((change) => renderChange(change, style)),
    "",
    // The summary comes last, where it is still on the screen when the question is asked.
    visible(summaryOf(view)),
    ...view.missing.map(({ key, label = key, reason }) =>
      marked("failed", `missing ${label}: ${reason}`, style),
    ),
    ...(view.digest === null ? [] : [style.paint("dim", `digest ${visible(view.digest)}`)]),
  ];
}

function summaryOf({ since, changes }: DiffView): string {
  if (since === null) return `No decision yet: ${count(changes.length, "subject")} to decide on.`;

  const what = changes.length === 0 ? "Nothing" : count(changes.length, "subject");
  const decision = since.decision.replaceAll("_", " ");

  return `${what} changed since the last decision: ${decision} by ${since.actor}, ${moment(since.at)}.`;
}

function renderChange({ key, label = key, change, patch, note }: Change, style: Style): string[] {
  const lines = patch ? patch.replace(/\n$/, "").split("\n") : [];

  return [
    "",
    ...wrap(visible(label), style.columns - 10).map((row, index) =>
      index === 0 ? `${change} ${style.paint("bold", row)}` : `${style.paint("dim", "┆")} ${row}`,
    ),
    ...(note ? renderLine(`\\ ${note}`, style) : []),
    ...lines.flatMap((line) => renderLine(line, style)),
  ];
}

/** A continued row has a gutter of its own, or its text could pose as a line added or removed. */
function renderLine(line: string, style: Style): string[] {
  const tone = tones[line.charAt(0)];

  return wrap(visible(line), style.columns - 2).map(
    (row, index) => `${style.paint("dim", index === 0 ? "│" : "┆")} ${tone ? style.paint(tone, row) : row}`,
  );
}
