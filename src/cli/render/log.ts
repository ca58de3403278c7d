// Renders `proviso log` as a stream of text or JSON, so that a large log is never held in memory.
import { StringDecoder } from "node:string_decoder";
import type { AttemptLog, LogView } from "../../project/views.ts";
import { escapeForTerminal, escapeJsonForTerminal } from "../terminal/escape.ts";
import { QuotedOutput } from "../terminal/quoted-output.ts";
import type { Style } from "../terminal/style.ts";
import { renderStatusLine } from "./status-line.ts";
import { formatCount, formatTime } from "./units.ts";

export async function* renderLogText({ run, attempts }: LogView, style: Style): AsyncIterable<string> {
  yield `Run ${escapeForTerminal(run)}: ${formatCount(attempts.length, "attempt")}\n`;

  for (const attempt of attempts) {
    const output = new QuotedOutput("", style);

    yield `\n${renderHeading(attempt, style)}\n`;
    for await (const bytes of attempt.output()) yield output.push(bytes);
    yield output.end();
  }
}

function renderHeading(log: AttemptLog, style: Style): string {
  const name = log.item === null ? log.step : `${log.step}[${log.item}]`;
  const words = `${name} ${log.outcome ?? "is not settled"}${log.reason ? `: ${log.reason}` : ""}`;
  const place = ` (visit ${log.visit}, attempt ${log.attempt}, ${escapeForTerminal(formatTime(log.started_at))})`;

  return renderStatusLine(log.outcome ?? "running", words, style) + style.paint("dim", place);
}

/** One document, in pieces: an attempt's `output` may be longer than any string can be. */
export async function* renderLogJson({ run, attempts }: LogView): AsyncIterable<string> {
  yield `{"run":${escapeJsonForTerminal(JSON.stringify(run))},"attempts":[`;

  for (const [index, log] of attempts.entries()) {
    const { step, visit, attempt, item, started_at, outcome, reason } = log;
    const facts = JSON.stringify({ step, visit, attempt, item, started_at, outcome, reason });
    const decoder = new StringDecoder("utf8");

    yield `${index > 0 ? "," : ""}\n${escapeJsonForTerminal(facts).slice(0, -1)},"output":"`;
    for await (const bytes of log.output()) yield escapeJsonText(decoder.write(Buffer.from(bytes)));
    yield `${escapeJsonText(decoder.end())}"}`;
  }

  yield "\n]}\n";
}

function escapeJsonText(text: string): string {
  return escapeJsonForTerminal(JSON.stringify(text).slice(1, -1));
}
