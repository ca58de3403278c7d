// The page of one run: its status, graph, timeline and audit.

import { useQuery } from "@tanstack/react-query";
import { type ReactElement, useState } from "react";
import { Link, useParams } from "wouter";
import type { GraphView } from "../../../../src/project/queries/views.ts";
import type { RunView, WhyView } from "../../../../src/project/views.ts";
import { ApiError, get, path, useApi } from "../../api/client.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { QueryResult } from "../../ui/query-result.tsx";
import { StateBadge } from "../../ui/state-badge.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { formatCost } from "../spend/format.ts";
import { RunActions } from "./actions.tsx";
import { Audit } from "./audit.tsx";
import { Graph } from "./graph.tsx";
import { RunNotices } from "./notices.tsx";
import { Timeline } from "./timeline.tsx";
import { Why } from "./why.tsx";
import "./run.css";

const everyMs = 2000;

export default function RunPage(): ReactElement {
  const { run = "" } = useParams();

  return <Run key={run} run={run} />;
}

function Run({ run }: { readonly run: string }): ReactElement {
  const query = useApi<RunView>(path`/v1/runs/${run}`, everyMs);
  const view = query.data;
  const broken = query.error instanceof ApiError && query.error.code === "JOURNAL_BROKEN";

  return (
    <Page
      name={view?.workflow ?? "Run"}
      breadcrumb={
        <>
          <Link href="/runs">Runs</Link> /{" "}
          <code>
            <UntrustedText>{run.slice(0, 8)}</UntrustedText>
          </code>
        </>
      }
      title={
        <span className="run-title">
          <UntrustedText>{view?.workflow ?? "Run"}</UntrustedText>{" "}
          {view && <StateBadge state={view.status} />}
        </span>
      }
      subtitle={
        view?.cost && (
          <Link href={path`/runs/${run}/spend`}>
            Cost: <UntrustedText>{formatCost(view.cost)}</UntrustedText>
          </Link>
        )
      }
      actions={view && <RunActions view={view} />}
    >
      <QueryResult query={query}>{(loaded) => <Progress view={loaded} />}</QueryResult>
      {(view || broken) && <Audit key={broken ? "broken" : view?.status} run={run} />}
    </Page>
  );
}

function Progress({ view }: { readonly view: RunView }): ReactElement {
  const { run } = view;
  const [selected, select] = useState<string>();
  const graph = useApi<GraphView>(path`/v1/runs/${run}/graph`);
  const url = path`/v1/runs/${run}/why/${selected ?? ""}`;
  const why = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<WhyView>(url, signal),
    enabled: selected !== undefined,
    refetchInterval: everyMs,
    retry: false,
  });

  return (
    <>
      <RunNotices view={view} />
      <div className="run-columns">
        <Card title="Steps and gates" aside={<span className="run-hint">Choose one to see why</span>} flush>
          <QueryResult query={graph}>
            {(shape) => (
              <Graph graph={shape} view={view} why={why.data} selected={selected} select={select} />
            )}
          </QueryResult>
        </Card>
        <div className="run-side">
          {selected && <Why view={view} target={selected} query={why} close={() => select(undefined)} />}
          <Timeline key={selected} run={run} step={selected} showAll={() => select(undefined)} />
        </div>
      </div>
    </>
  );
}
