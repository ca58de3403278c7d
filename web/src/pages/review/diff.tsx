import { type ReactElement, useMemo } from "react";
import type { PatchView, SubjectView } from "../../../../src/project/queries/review/views.ts";
import { Notice } from "../../ui/layout.tsx";
import { QueryResult } from "../../ui/query-result.tsx";
import { useFetchOnce } from "./fetch-once.ts";
import { Highlighted } from "./highlight.tsx";
import { type PatchRow, parsePatchRows } from "./patch-rows.ts";
import { VirtualRows } from "./virtual-rows.tsx";

const signs = { added: "+", removed: "−", same: "", note: "" } as const;

interface DiffProps {
  readonly url: string;
  readonly subject: SubjectView;
  /** The commit that the subject is compared with, if it is one. */
  readonly base: string | null | undefined;
  readonly extension: string;
}

/** Shows a subject's patch, or its whole content if it is unchanged. */
export function Diff({
  url,
  subject: { key, from, before, after },
  base,
  extension,
}: DiffProps): ReactElement {
  const whole = before === after;
  const earlier = before && !whole && { before, ...(from && { from }), ...(base && { base }) };
  const named = new URLSearchParams({ key, ...earlier, ...(after && { after }) });

  const query = useFetchOnce<PatchView>(`${url}/patch?${named}`, (response) => response.json());
  const patch = query.data?.patch ?? "";
  const rows = useMemo(() => parsePatchRows(patch, whole), [patch, whole]);

  return (
    <QueryResult query={query}>
      {({ note }) => (
        <>
          {note && <Notice tone="info">{`${note.charAt(0).toUpperCase()}${note.slice(1)}.`}</Notice>}
          {rows.length > 0 && (
            <VirtualRows label="Lines" rows={rows} height={21}>
              {(row) => <Line row={row} extension={extension} />}
            </VirtualRows>
          )}
        </>
      )}
    </QueryResult>
  );
}

function Line({ row, extension }: { readonly row: PatchRow; readonly extension: string }): ReactElement {
  return (
    <div className={`review-line is-${row.kind}`}>
      <span className="review-number">{row.before}</span>
      <span className="review-number">{row.after}</span>
      <span className="review-sign">{signs[row.kind]}</span>
      <Highlighted text={row.text} extension={row.kind === "note" ? "" : extension} />
    </div>
  );
}
