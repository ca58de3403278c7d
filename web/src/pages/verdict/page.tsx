// The verdict page, for a run's `verify` attempt or for a verification that the server executed.

import { type ReactElement, useState } from "react";
import { Link, useParams } from "wouter";
import type { VerdictView } from "../../../../src/project/queries/verdict/attempt.ts";
import type { VerificationResult } from "../../../../src/project/queries/verdict/judged.ts";
import type { ExecutionState } from "../../../../src/service/executions/state.ts";
import { parseLossless, path, useApi } from "../../api/client.ts";
import { Empty, Notice, Page } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Ago, Foreign } from "../../ui/text.tsx";
import { Result } from "./result.tsx";
import "./verdict.css";

export default function VerdictPage(): ReactElement {
  const { run = "", attempt = "", execution } = useParams();

  return execution === undefined ? (
    <OfAttempt key={`${run} ${attempt}`} run={run} attempt={attempt} />
  ) : (
    <OfExecution key={execution} id={execution} />
  );
}

function OfAttempt({ run, attempt }: { readonly run: string; readonly attempt: string }): ReactElement {
  const base = path`/v1/runs/${run}/attempts/${attempt}/verdict`;
  const query = useApi<VerdictView>(base, undefined, parseLossless);
  const view = query.data;

  return (
    <Page
      name="Verdict"
      title={titleOf(view?.result)}
      above={
        <>
          <Link href={path`/runs/${run}`}>Back to the run</Link> · Verdict
        </>
      }
      lede={
        view && (
          <>
            Step <Foreign>{view.item === null ? view.step : `${view.step} (${view.item})`}</Foreign>, judged{" "}
            <Ago at={view.judged_at} />
          </>
        )
      }
    >
      <Loaded query={query}>{({ result }) => <Result base={base} outcome={result.outcome} />}</Loaded>
    </Page>
  );
}

function OfExecution({ id }: { readonly id: string }): ReactElement {
  const base = path`/v1/verification/executions/${id}`;
  const [hasEnded, setHasEnded] = useState(false);
  const query = useApi<ExecutionState>(base, hasEnded ? undefined : 2000, parseLossless);
  const result = query.data?.result;
  if (!hasEnded && (result || query.data?.status === "errored")) setHasEnded(true);

  return (
    <Page
      name="Verdict"
      title={titleOf(result)}
      above={<Foreign>{`Execution ${id}`}</Foreign>}
      lede={result && <Foreign>{`About ${result.subject.name} ${result.subject.version}`}</Foreign>}
    >
      <Loaded query={query}>
        {({ status, error }) => {
          if (result) return <Result base={base} outcome={result.outcome} />;
          if (!error) return <Empty title="No verdict">The execution is {status}.</Empty>;

          return (
            <Notice tone="bad">
              <Foreign>{`There is no verdict. ${error.message}`}</Foreign>
            </Notice>
          );
        }}
      </Loaded>
    </Page>
  );
}

function titleOf(result: VerificationResult | undefined): ReactElement | undefined {
  return (
    result && (
      <>
        <Foreign>{result.verifier.name}</Foreign>{" "}
        <span className="verdict-version">
          <Foreign>{result.verifier.version}</Foreign>
        </span>
      </>
    )
  );
}
