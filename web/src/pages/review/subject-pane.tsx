import { type ReactElement, useState } from "react";
import type { SubjectView } from "../../../../src/project/queries/review/views.ts";
import { Notice } from "../../ui/layout.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { Diff } from "./diff.tsx";
import { findPreviewType, Preview } from "./preview.tsx";

/** Shows the selected subject, as a diff or as a preview. */
export function SubjectPane({
  url,
  subject,
  base,
}: {
  readonly url: string;
  readonly subject: SubjectView;
  readonly base: string | null | undefined;
}): ReactElement {
  const { key, label = key, change, from, after, note } = subject;
  const extension = key.slice(key.lastIndexOf(".") + 1).toLowerCase();
  const type = after && findPreviewType(extension);
  // Rendered Markdown can leave things out, so its source comes first.
  const [previewing, setPreviewing] = useState(type !== "text/markdown");
  const [folded, setFolded] = useState(subject.folded);

  return (
    <div className="review-pane">
      <div className="review-pane-head">
        <h3>
          <UntrustedText>{label}</UntrustedText>
        </h3>
        <span className="muted">
          <UntrustedText>{from === undefined ? change : `renamed from ${from}`}</UntrustedText>
        </span>
        {type && (
          <div className="review-tabs">
            <button type="button" aria-pressed={!previewing} onClick={() => setPreviewing(false)}>
              Source
            </button>
            <button type="button" aria-pressed={previewing} onClick={() => setPreviewing(true)}>
              Preview
            </button>
          </div>
        )}
      </div>
      {note && (
        <Notice tone="info">
          <UntrustedText>{note}</UntrustedText>
        </Notice>
      )}
      {folded ? (
        <Notice tone="info">
          <p>
            This is {folded === "lock_file" ? "a lock file" : "a generated file"}. Your decision covers it
            too.
          </p>
          <button type="button" className="button" onClick={() => setFolded(undefined)}>
            Show the change
          </button>
        </Notice>
      ) : type && previewing ? (
        <Preview url={`${url}/content?${new URLSearchParams({ key, digest: after })}`} type={type} />
      ) : (
        <Diff url={url} subject={subject} base={base} extension={extension} />
      )}
    </div>
  );
}
