import { StringDecoder } from "node:string_decoder";
import type { AttemptLog, LogView } from "../../project/views.ts";
import { inertJson, visible } from "../terminal/inert.ts";
import { QuotedOutput } from "../terminal/quoted-output.ts";
import type { Style } from "../terminal/style.ts";
import { marked } from "./marks.ts";
import { count, moment } from "./units.ts";

export async function* logAsText({ run, attempts }: LogView, style: Style): AsyncIterable<string> {
  yield `Run ${visible(run)}: ${count(attempts.length, "attempt")}\n`;

  for (const attempt of attempts) {
    const output = new QuotedOutput("", style);

    yield `\n${headingOf(attempt, style)}\n`;
    for await (const bytes of attempt.output()) yield output.push(bytes);
    yield output.end();
  }
}

function headingOf(log: AttemptLog, style: Style): string {
  const name = log.item === null ? log.step : `${log.step}[${log.item}]`;
  const words = `${name} ${log.outcome ?? "is not settled"}${log.reason ? `: ${log.reason}` : ""}`;
  const place = ` (visit ${log.visit}, attempt ${log.attempt}, ${visible(moment(log.started_at))})`;

  return marked(log.outcome ?? "running", words, style) + style.paint("dim", place);
}

/** One document, in pieces: an attempt's `output` may be longer than any string can be. */
export async function* logAsJson({ run, attempts }: LogView): AsyncIterable<string> {
  yield `{"run":${inertJson(JSON.stringify(run))},"attempts":[`;

  for (const [index, log] of attempts.entries()) {
    const { step, visit, attempt, item, started_at, outcome, reason } = log;
    const facts = JSON.stringify({ step, visit, attempt, item, started_at, outcome, reason });
    const decoder = new StringDecoder("utf8");

    yield `${index > 0 ? "," : ""}\n${inertJson(facts).slice(0, -1)},"output":"`;
    for await (const bytes of log.output()) yield inString(decoder.write(Buffer.from(bytes)));
    yield `${inString(decoder.end())}"}`;
  }

  yield "\n]}\n";
}

function inString(text: string): string {
  return inertJson(JSON.stringify(text).slice(1, -1));
}
