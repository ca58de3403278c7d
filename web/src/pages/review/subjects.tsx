import { type ReactElement, useMemo, useState } from "react";
import type { ReviewView, SubjectView } from "../../../../src/project/queries/review/views.ts";
import { formatCount } from "../../ui/count.ts";
import { Empty } from "../../ui/layout.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { SubjectPane } from "./subject-pane.tsx";
import { VirtualRows } from "./virtual-rows.tsx";

const marks = { added: "A", removed: "D", changed: "M", renamed: "R", unchanged: "=" } as const;

/** The filterable list of a gate's subjects, beside the selected one. */
export function Subjects({
  url,
  review,
}: {
  readonly url: string;
  readonly review: ReviewView;
}): ReactElement {
  const [filter, setFilter] = useState("");
  const [chosen, setChosen] = useState<SubjectView>();

  const listed = useMemo(() => filterSubjects(review.subjects, filter), [review, filter]);
  const index = Math.max(0, chosen ? listed.indexOf(chosen) : 0);
  const current = listed[index];
  const hidden = countChanges(review.subjects) - countChanges(listed);
  const base = review.against === "base" ? review.base?.commit : undefined;

  useShortcuts({
    j: () => setChosen(listed[index + 1] ?? current),
    k: () => setChosen(listed[index - 1] ?? current),
  });

  const row = (subject: SubjectView): ReactElement => (
    <button
      type="button"
      className="review-row"
      aria-current={subject === current}
      onClick={() => setChosen(subject)}
    >
      <span
        className={`review-mark is-${subject.change}`}
        role="img"
        aria-label={subject.change}
        title={subject.change}
      >
        {marks[subject.change]}
      </span>
      <UntrustedText>{subject.label ?? subject.key}</UntrustedText>
      {subject.folded && <span className="review-folded muted">folded</span>}
    </button>
  );

  return (
    <div className="review-split">
      <div className="review-list">
        <input
          type="search"
          className="field"
          aria-label="Filter the subjects"
          placeholder="Filter"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        {hidden > 0 && (
          <p className="review-hidden" role="status">
            The filter hides {formatCount(hidden, "change")}, which your decision covers too.
          </p>
        )}
        <VirtualRows label="Subjects" rows={listed} height={34} reveal={index}>
          {row}
        </VirtualRows>
        <p className="review-keys muted">
          <kbd>j</kbd> next, <kbd>k</kbd> previous
        </p>
      </div>
      {current ? (
        <SubjectPane key={current.key} url={url} subject={current} base={base} />
      ) : (
        <Empty title="No subject to show" />
      )}
    </div>
  );
}

/** Filters subjects by name. The changed ones come first, then the folded ones, then the rest. */
function filterSubjects(subjects: readonly SubjectView[], filter: string): readonly SubjectView[] {
  const rank = ({ change, folded }: SubjectView): number => (change === "unchanged" ? 2 : folded ? 1 : 0);

  return subjects
    .filter(({ key, label = key, from = "" }) =>
      `${label}\n${from}`.toLowerCase().includes(filter.toLowerCase()),
    )
    .sort((a, b) => rank(a) - rank(b));
}

function countChanges(subjects: readonly SubjectView[]): number {
  return subjects.filter(({ change }) => change !== "unchanged").length;
}
