// The card with a gate's change, and the choice of what it is compared with.

import { type FormEvent, type ReactElement, useState } from "react";
import type { ReviewView } from "../../../../src/project/queries/review/views.ts";
import { Card, Notice } from "../../ui/layout.tsx";
import { QueryResult } from "../../ui/query-result.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { Commits } from "./commits.tsx";
import { useFetchOnce } from "./fetch-once.ts";
import { decisionLabels } from "./labels.ts";
import { Subjects } from "./subjects.tsx";

interface ComparisonProps {
  readonly url: string;
  /** The review that the page loaded, whose digest a decision names. */
  readonly review: ReviewView;
}

interface Choice {
  readonly against: ReviewView["against"];
  readonly base?: string;
}

export function Comparison({ url, review }: ComparisonProps): ReactElement {
  const [choice, setChoice] = useState<Choice>({ against: review.against });
  const query = String(new URLSearchParams({ ...choice }));
  const { base, changed_since_decision: changedSince } = review;

  const tabs = [
    ...(base?.commit ? [{ against: "base", label: `Against ${base.ref}` } as const] : []),
    ...(changedSince === null
      ? []
      : [{ against: "decision", label: `Since the last decision (${changedSince})` } as const]),
    { against: "nothing", label: "Everything" } as const,
  ];

  function chooseBase(event: FormEvent<HTMLFormElement>): void {
    const typed = String(new FormData(event.currentTarget).get("base")).trim();

    event.preventDefault();
    setChoice(typed ? { against: "base", base: typed } : { against: review.against });
  }

  return (
    <Card flush title="What you are deciding on">
      <div className="review-compare">
        {tabs.length > 1 && (
          <div className="review-tabs">
            {tabs.map(({ against, label }) => (
              <button
                key={against}
                type="button"
                aria-pressed={against === choice.against && !choice.base}
                onClick={() => setChoice({ against })}
              >
                <UntrustedText>{label}</UntrustedText>
              </button>
            ))}
          </div>
        )}
        {(base || review.commit_count > 0) && (
          <form onSubmit={chooseBase}>
            <input name="base" className="field" aria-label="Another base" placeholder="Another base" />
          </form>
        )}
      </div>
      {choice.against === review.against && !choice.base ? (
        <Change url={url} review={review} />
      ) : (
        <OtherChange key={query} url={url} review={review} query={query} />
      )}
    </Card>
  );
}

/** Another comparison is shown only if it is of the same content, since the decision stays pinned to that. */
function OtherChange({ url, review, query }: ComparisonProps & { readonly query: string }): ReactElement {
  const fetched = useFetchOnce<ReviewView>(`${url}/review?${query}`, (response) => response.json());

  return (
    <QueryResult query={fetched}>
      {(other) =>
        other.standing.digest === review.standing.digest ? (
          <Change url={url} review={other} />
        ) : (
          <Notice tone="warn">The subjects have changed since this page was loaded.</Notice>
        )
      }
    </QueryResult>
  );
}

function Change({ url, review }: ComparisonProps): ReactElement {
  const counts = ["changed", "added", "removed", "renamed", "unchanged"].flatMap((kind) => {
    const count = review.subjects.filter(({ change }) => change === kind).length;

    return count > 0 ? [`${count.toLocaleString("en")} ${kind}`] : [];
  });

  return (
    <>
      <p className="review-against">
        <UntrustedText>{describeBaseline(review)}</UntrustedText>
        <span>{counts.join(" · ")}</span>
      </p>
      <Commits review={review} />
      <Subjects url={url} review={review} />
    </>
  );
}

function describeBaseline({ against, base, standing: { last }, subjects }: ReviewView): string {
  if (against === "nothing") {
    if (base?.commit === null)
      return `All is shown: no commit is shared with ${base.ref}. In a shallow clone, run git fetch --unshallow.`;

    return base || last
      ? "All is shown."
      : "There is no earlier decision and no branch to compare with, so all is new.";
  }

  const basis =
    against === "decision" && last
      ? `Compared with the last decision (${decisionLabels[last.decision].done.toLowerCase()}).`
      : `Compared with ${base?.ref} (merge base ${base?.commit?.slice(0, 7)}).`;
  const someUnchanged = subjects.some(({ change }) => change === "unchanged");

  return someUnchanged ? `${basis} Your decision covers the unchanged subjects too.` : basis;
}
