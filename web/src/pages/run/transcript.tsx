import { type ReactElement, useState } from "react";
import type { TranscriptEntry, TranscriptView } from "../../../../src/project/queries/views.ts";
import { path, useApi } from "../../api/client.ts";
import { formatCount } from "../../ui/count.ts";
import { QueryResult } from "../../ui/query-result.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { ToolButton } from "./tool-button.tsx";

/** Shows the conversation of an agent's attempt, one page at a time. */
export function Transcript({
  run,
  attempt,
}: {
  readonly run: string;
  readonly attempt: number;
}): ReactElement {
  const [offsets, setOffsets] = useState<readonly number[]>([]);
  const offset = offsets.at(-1) ?? 0;
  const query = useApi<TranscriptView>(path`/v1/runs/${run}/attempts/${attempt}/transcript?offset=${offset}`);

  return (
    <div className="run-pane">
      <QueryResult query={query}>
        {({ entries, next, total }) => (
          <>
            {entries.map((entry) => (
              <Message key={entry.index} entry={entry} />
            ))}
            {entries.length < total && (
              <div className="run-row run-pager">
                <ToolButton disabled={offset === 0} onClick={() => setOffsets(offsets.slice(0, -1))}>
                  Earlier
                </ToolButton>
                <ToolButton disabled={next === null} onClick={() => next && setOffsets([...offsets, next])}>
                  Later
                </ToolButton>
                <span className="run-hint run-last">
                  {offset + 1}–{offset + entries.length} of {total}
                </span>
              </div>
            )}
          </>
        )}
      </QueryResult>
    </div>
  );
}

function Message({ entry: { kind, title, text, cut } }: { readonly entry: TranscriptEntry }): ReactElement {
  return (
    <details className={`run-said ${kind}`} open={kind !== "event"}>
      <summary>
        <UntrustedText>{title}</UntrustedText>
      </summary>
      <p>
        <UntrustedText>{text}</UntrustedText>
        {cut > 0 && <em className="muted"> … and {formatCount(cut, "more character")}</em>}
      </p>
    </details>
  );
}
