import { type ReactElement, useMemo, useState } from "react";
import type { ReviewView, SubjectView } from "../../../../src/project/queries/review/views.ts";
import { Card, Empty } from "../../ui/layout.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { decisionLabels } from "./labels.ts";
import { useShortcuts } from "./shortcuts.ts";
import { SubjectPane } from "./subject-pane.tsx";
import { VirtualRows } from "./virtual-rows.tsx";

const marks = { added: "A", removed: "D", changed: "M", unchanged: "=" } as const;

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
    </button>
  );

  return (
    <Card flush title="What you are deciding on" aside={<ChangeCounts review={review} />}>
      <p className="review-against">{describeBaseline(review)}</p>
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
          <VirtualRows label="Subjects" rows={listed} height={34} reveal={index}>
            {row}
          </VirtualRows>
          <p className="review-keys muted">
            <kbd>j</kbd> next, <kbd>k</kbd> previous
          </p>
        </div>
        {current ? (
          <SubjectPane key={current.key} url={url} subject={current} />
        ) : (
          <Empty title="No subject to show" />
        )}
      </div>
    </Card>
  );
}

/** Filters subjects by label, and puts the changed ones first. */
function filterSubjects(subjects: readonly SubjectView[], filter: string): readonly SubjectView[] {
  return subjects
    .filter(({ key, label = key }) => label.toLowerCase().includes(filter.toLowerCase()))
    .sort((a, b) => Number(a.change === "unchanged") - Number(b.change === "unchanged"));
}

function ChangeCounts({ review }: { readonly review: ReviewView }): ReactElement {
  const counts = ["changed", "added", "removed", "unchanged"].flatMap((kind) => {
    const count = review.subjects.filter(({ change }) => change === kind).length;

    return count > 0 ? [`${count.toLocaleString("en")} ${kind}`] : [];
  });

  return <span className="muted">{counts.join(" · ")}</span>;
}

function describeBaseline({ against, standing: { last }, subjects }: ReviewView): string {
  if (against === "nothing")
    return "There is no earlier decision and no git commit to compare with, so all is new.";

  const basis =
    against === "decision" && last
      ? `Compared with the last decision (${decisionLabels[last.decision].done.toLowerCase()}).`
      : "Nobody has decided this yet, so it is compared with git's HEAD.";
  const someUnchanged = subjects.some(({ change }) => change === "unchanged");

  return someUnchanged ? `${basis} Your decision covers the unchanged subjects too.` : basis;
}
