// A run's history, newest first. Each attempt can show its log and its transcript.

import { Coins, CornerDownRight, Flag, type LucideIcon, Terminal, UserRound } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Link } from "wouter";
import type { TimelineAttempt, TimelineEntry, TimelineView } from "../../../../src/project/queries/views.ts";
import { path, useApi } from "../../api/client.ts";
import { Card, Empty } from "../../ui/layout.tsx";
import { QueryResult } from "../../ui/query-result.tsx";
import { StateBadge } from "../../ui/state-badge.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { Log } from "./log.tsx";
import { ToolButton } from "./tool-button.tsx";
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
  const renderButton = (label: string, act: () => void): ReactElement => (
    <ToolButton onClick={act}>{label}</ToolButton>
  );

  return (
    <Card
      title={step ? `Timeline of ${step}` : "Timeline"}
      aside={step ? renderButton("Show all steps", showAll) : <span className="run-hint">Newest first</span>}
      flush
    >
      <QueryResult query={query}>
        {({ entries, older }) => {
          const running = entries.find(({ state }) => state === "running");
          if (entries.length === 0)
            return <Empty title="Nothing yet">The run has not reached this step.</Empty>;

          return (
            <>
              <ol className="run-timeline">
                {entries.map((entry) => (
                  <Entry key={entry.seq} run={run} entry={entry} initiallyOpen={entry === running} />
                ))}
              </ol>
              {(before || older) && (
                <div className="run-row run-pager">
                  {before && renderButton("Newest", () => setBefore(undefined))}
                  {older && renderButton("Older", () => setBefore(older))}
                </div>
              )}
            </>
          );
        }}
      </QueryResult>
    </Card>
  );
}

interface EntryProps {
  readonly run: string;
  readonly entry: TimelineEntry;
  /** Whether the entry's log is open at first. */
  readonly initiallyOpen: boolean;
}

function Entry({ run, entry, initiallyOpen }: EntryProps): ReactElement {
  const { kind, step, text, state, detail, at, actor, attempt } = entry;
  const [shown, show] = useState(initiallyOpen ? "Log" : undefined);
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
          <UntrustedText>{text}</UntrustedText>
          {who && (
            <span className="muted">
              {" "}
              by <UntrustedText>{who}</UntrustedText>
            </span>
          )}
        </span>
        {state && <StateBadge state={state} />}
      </div>
      <time className="run-hint" dateTime={at} title={new Date(at).toLocaleString()}>
        {formatTime(at)}
      </time>
      {detail && (
        <p className="run-detail">
          <UntrustedText>{detail}</UntrustedText>
        </p>
      )}
      {attempt && (
        <div className="run-row run-under">
          {panes.map((pane) => (
            <ToolButton
              key={pane}
              aria-expanded={shown === pane}
              onClick={() => show(shown === pane ? undefined : pane)}
            >
              {pane}
            </ToolButton>
          ))}
          {attempt.attached.includes("result") && (
            <Link className="run-tool" href={path`/runs/${run}/attempts/${attempt.id}/verdict`}>
              Verdict
            </Link>
          )}
          <span className="run-hint">{formatDuration(at, attempt)}</span>
        </div>
      )}
      {attempt && shown === "Log" && <Log run={run} attempt={attempt.id} live={state === "running"} />}
      {attempt && shown === "Transcript" && <Transcript run={run} attempt={attempt.id} />}
    </li>
  );
}

function formatTime(at: string): string {
  const date = new Date(at);

  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString()
    : date.toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
}

function formatDuration(at: string, { ended_at }: TimelineAttempt): string {
  if (ended_at === null) return "";

  const seconds = (Date.parse(ended_at) - Date.parse(at)) / 1000;

  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}
