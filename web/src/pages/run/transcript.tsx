import { formatCount } from "../../ui/count.ts";
import { type ReactElement, useState } from "react";
import type { TranscriptEntry, TranscriptView } from "../../../../src/project/queries/transcript.ts";
import { path, useApi } from "../../api/client.ts";
import { Loaded } from "../../ui/loaded.tsx";
import { Foreign } from "../../ui/text.tsx";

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
      <Loaded query={query}>
        {({ entries, next, total }) => (
          <>
            {entries.map((entry) => (
              <Said key={entry.index} entry={entry} />
            ))}
            {entries.length < total && (
              <div className="run-row run-pager">
                <button
                  type="button"
                  className="run-tool"
                  disabled={offset === 0}
                  onClick={() => setOffsets(offsets.slice(0, -1))}
                >
                  Earlier
                </button>
                <button
                  type="button"
                  className="run-tool"
                  disabled={next === null}
                  onClick={() => next && setOffsets([...offsets, next])}
                >
                  Later
                </button>
                <span className="run-hint run-last">
                  {offset + 1}–{offset + entries.length} of {total}
                </span>
              </div>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Said({ entry: { kind, title, text, cut } }: { readonly entry: TranscriptEntry }): ReactElement {
  return (
    <details className={`run-said ${kind}`} open={kind !== "event"}>
      <summary>
        <Foreign>{title}</Foreign>
      </summary>
      <p>
        <Foreign>{text}</Foreign>
        {cut > 0 && <em className="muted"> … and {formatCount(cut, "more character")}</em>}
      </p>
    </details>
  );
}
