// A run's history, newest first. Each attempt can show its log and its transcript.

import { Coins, CornerDownRight, Flag, type LucideIcon, Terminal, UserRound } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Link } from "wouter";
import type {
  TimelineAttempt,
  TimelineEntry,
  TimelineView,
} from "../../../../src/project/queries/timeline.ts";
import { path, useApi } from "../../api/client.ts";
import { Card, Empty } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { State } from "../../ui/state.tsx";
import { Foreign } from "../../ui/text.tsx";
import { Log } from "./log.tsx";
import { Transcript } from "./transcript.tsx";

const icons: Readonly<Record<TimelineEntry["kind"], LucideIcon>> = {
  run: Flag,
  visit: CornerDownRight,
  attempt: Terminal,
  decision: UserRound,
  budget: Coins,
};

interface TimelineProps {
  readonly run: string;
  readonly step: string | undefined;
  showAll(): void;
}

export function Timeline({ run, step, showAll }: TimelineProps): ReactElement {
  const [before, setBefore] = useState<number>();
  const search = new URLSearchParams({ ...(step && { step }), ...(before && { before: `${before}` }) });
  const query = useApi<TimelineView>(`${path`/v1/runs/${run}/timeline`}?${search}`, 1500);
  const tool = (words: string, act: () => void): ReactElement => (
    <button type="button" className="run-tool" onClick={act}>
      {words}
    </button>
  );

  return (
    <Card
      title={step ? `Timeline of ${step}` : "Timeline"}
      aside={step ? tool("Show all steps", showAll) : <span className="run-hint">Newest first</span>}
      flush
    >
      <Loaded query={query}>
        {({ entries, older }) => {
          const running = entries.find(({ state }) => state === "running");
          if (entries.length === 0)
            return <Empty title="Nothing yet">The run has not reached this step.</Empty>;

          return (
            <>
              <ol className="run-timeline">
                {entries.map((entry) => (
                  <Entry key={entry.seq} run={run} entry={entry} opens={entry === running} />
                ))}
              </ol>
              {(before || older) && (
                <div className="run-row run-pager">
                  {before && tool("Newest", () => setBefore(undefined))}
                  {older && tool("Older", () => setBefore(older))}
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

interface EntryProps {
  readonly run: string;
  readonly entry: TimelineEntry;
  /** Whether the entry's log is open at first. */
  readonly opens: boolean;
}

function Entry({ run, entry, opens }: EntryProps): ReactElement {
  const { kind, step, text, state, detail, at, actor, attempt } = entry;
  const [shown, show] = useState(opens ? "Log" : undefined);
  const Icon = icons[kind];
  const panes = attempt?.attached.includes("transcript") ? ["Log", "Transcript"] : ["Log"];
  // A stop or a visit records who was driving the run. They did not choose it, so they are not named.
  const chosen = kind === "decision" || (kind === "run" && (state === null || state === "cancelled"));
  const who = attempt ? attempt.agent : chosen && actor;

  return (
    <li className={kind}>
      <Icon size={15} aria-hidden />
      <div className="run-row">
        <span>
          {step && <strong>{step} </strong>}
          <Foreign>{text}</Foreign>
          {who && (
            <span className="muted">
              {" "}
              by <Foreign>{who}</Foreign>
            </span>
          )}
        </span>
        {state && <State state={state} />}
      </div>
      <time className="run-hint" dateTime={at} title={new Date(at).toLocaleString()}>
        {whenOf(at)}
      </time>
      {detail && (
        <p className="run-detail">
          <Foreign>{detail}</Foreign>
        </p>
      )}
      {attempt && (
        <div className="run-row run-under">
          {panes.map((pane) => (
            <button
              key={pane}
              type="button"
              className="run-tool"
              aria-expanded={shown === pane}
              onClick={() => show(shown === pane ? undefined : pane)}
            >
              {pane}
            </button>
          ))}
          {attempt.attached.includes("result") && (
            <Link className="run-tool" href={path`/runs/${run}/attempts/${attempt.id}/verdict`}>
              Verdict
            </Link>
          )}
          <span className="run-hint">{lengthOf(at, attempt)}</span>
        </div>
      )}
      {attempt && shown === "Log" && <Log run={run} attempt={attempt.id} live={state === "running"} />}
      {attempt && shown === "Transcript" && <Transcript run={run} attempt={attempt.id} />}
    </li>
  );
}

function whenOf(at: string): string {
  const date = new Date(at);

  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString()
    : date.toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
}

function lengthOf(at: string, { ended_at }: TimelineAttempt): string {
  if (ended_at === null) return "";

  const seconds = (Date.parse(ended_at) - Date.parse(at)) / 1000;

  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}
