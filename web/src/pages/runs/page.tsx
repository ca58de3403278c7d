// The list of runs, newest first.

import "./runs.css";
import { type ReactElement, useState } from "react";
import { Link } from "wouter";
import type { RunSummary } from "../../../../src/project/views.ts";
import { path, useApi } from "../../api/client.ts";
import { Card, Empty, Page } from "../../ui/layout.tsx";
import { QueryResult } from "../../ui/query-result.tsx";
import { StateBadge } from "../../ui/state-badge.tsx";
import { TimeAgo, UntrustedText } from "../../ui/text.tsx";

export default function RunsPage(): ReactElement {
  const [limit, setLimit] = useState(50);
  const query = useApi<{ runs: RunSummary[] }>(path`/v1/runs?limit=${limit}`, 5000);

  return (
    <Page name="Runs" subtitle="Newest first.">
      <QueryResult query={query}>
        {({ runs }) => (
          <Card flush>
            {runs.length === 0 && (
              <Empty title="No runs yet">
                Start one with <code>proviso run</code>.
              </Empty>
            )}
            <ul className="runs-list">
              {runs.map((run) => (
                <Row key={run.run} {...run} />
              ))}
            </ul>
          </Card>
        )}
      </QueryResult>
      {query.data?.runs.length === limit && (
        <button type="button" className="button" onClick={() => setLimit(limit * 2)}>
          Show older runs
        </button>
      )}
    </Page>
  );
}

function Row({ run, workflow, status, started_at, started_by }: RunSummary): ReactElement {
  return (
    <li>
      <Link href={path`/runs/${run}`}>
        <span>
          <strong>
            <UntrustedText>{workflow}</UntrustedText>
          </strong>{" "}
          <code className="muted">{run}</code>
        </span>
        <span className="runs-start muted">
          {started_by && <UntrustedText>{`${started_by} · `}</UntrustedText>}
          {started_at && <TimeAgo at={started_at} />}
        </span>
        <StateBadge state={status} />
      </Link>
    </li>
  );
}
