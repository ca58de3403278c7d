// The bar at the foot of the review page, where a person decides. It gives way to a warning if the content
// changed, or someone else decided, after the page was loaded.

import { useMutation } from "@tanstack/react-query";
import { type ReactElement, type ReactNode, useRef, useState } from "react";
import { Link } from "wouter";
import type { DecisionKind } from "../../../../src/gates/gate.ts";
import type { ReviewView, StandingView } from "../../../../src/project/queries/review/views.ts";
import type { DecisionSummary, DecisionView } from "../../../../src/project/views.ts";
import { ApiError, path, post } from "../../api/client.ts";
import { Notice } from "../../ui/layout.tsx";
import { State, toneOf } from "../../ui/state.tsx";
import { Foreign } from "../../ui/text.tsx";
import { Confirm } from "./confirm.tsx";
import { DecidedBy } from "./decided-by.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { Signing } from "./signing.tsx";
import { decisions, scopeOf, shortDigest } from "./words.ts";

const kinds = Object.keys(decisions) as readonly DecisionKind[];

interface BarProps {
  readonly url: string;
  readonly review: ReviewView;
  readonly now: StandingView;
  readonly comment: string;
  onComment(comment: string): void;
  reload(): void;
  refresh(): void;
}

export function DecisionBar(props: BarProps): ReactElement {
  const { url, review, now, comment, onComment, reload, refresh } = props;
  const { digest: shown, last_decision: seen } = review.standing;
  const [asked, setAsked] = useState<DecisionKind>();
  // Two clicks can come before React draws the button as disabled.
  const sending = useRef(false);

  const decide = useMutation({
    mutationFn: (decision: DecisionKind) =>
      post<DecisionView>(`${url}/decisions`, { decision, expect: shown, seen, comment }),
    networkMode: "always",
    onSuccess: () => onComment(""),
    onError: () => {
      sending.current = false;
    },
    onSettled: refresh,
  });

  function send(decision: DecisionKind): void {
    if (sending.current) return;

    sending.current = true;
    decide.mutate(decision);
  }

  if (decide.data)
    return <Decided view={decide.data} now={now} moved={now.digest !== shown} reload={reload} />;

  const code = decide.error instanceof ApiError ? decide.error.code : undefined;
  const refused = code === "GATE_DIGEST_MISMATCH";
  if (refused || (now.digest !== shown && !decide.isPending))
    return <Moved refused={refused} reload={reload} />;

  const rival = now.last_decision === seen ? null : (now.newest ?? now.last);
  // Another signer's approval does not conflict with the signing command that the page offers.
  const isCosigned = now.approvers && rival?.decision === "approved";
  if (code === "GATE_DECISION_CONFLICT" || (rival && !isCosigned && !decide.isPending))
    return <Overtaken rival={rival} refused={code === "GATE_DECISION_CONFLICT"} reload={reload} />;

  if (now.approvers && shown !== null && !now.refusals.some((refusal) => refusal.code === "PLAN_MISMATCH")) {
    return (
      <Bar>
        <Signing review={review} digest={shown} approvers={now.approvers} />
      </Bar>
    );
  }

  return (
    <Bar>
      <Choices review={review} now={now} ask={setAsked} />
      {asked && (
        <Confirm
          {...{ review, comment, onComment }}
          decision={asked}
          busy={decide.isPending}
          error={decide.variables === asked ? decide.error : null}
          onConfirm={() => send(asked)}
          onClose={() => setAsked(undefined)}
        />
      )}
    </Bar>
  );
}

function Bar({ children }: { readonly children: ReactNode }): ReactElement {
  return (
    <section className="review-bar" aria-label="Decision">
      {children}
    </section>
  );
}

/** A key or a click only opens the confirmation dialog, so one slip cannot record a decision. */
function Choices({
  review,
  now,
  ask,
}: Pick<BarProps, "review" | "now"> & { ask(kind: DecisionKind): void }): ReactElement {
  const { digest } = review.standing;
  const open = kinds.filter((kind) => !now.refusals.some(({ decision }) => decision === kind));
  const refusal = now.refusals.find(({ decision }) => decision === "approved");

  useShortcuts(Object.fromEntries(open.map((kind) => [decisions[kind].key, () => ask(kind)])));

  return (
    <div className="review-choices">
      <p className="muted">
        {refusal ? (
          <Foreign>{refusal.reason}</Foreign>
        ) : (
          <>
            {scopeOf(review)} · <code title={digest ?? undefined}>{shortDigest(digest ?? "")}</code>
          </>
        )}
      </p>
      {kinds.map((kind) => (
        <button
          key={kind}
          type="button"
          className={`button ${decisions[kind].look}`}
          aria-keyshortcuts={decisions[kind].key}
          disabled={!open.includes(kind)}
          onClick={() => ask(kind)}
        >
          {decisions[kind].verb} <kbd aria-hidden>{decisions[kind].key}</kbd>
        </button>
      ))}
    </div>
  );
}

function Moved({ refused, reload }: { readonly refused: boolean; reload(): void }): ReactElement {
  return (
    <Bar>
      <Notice tone="warn">
        <p>
          <strong>The content has changed since you opened it.</strong>{" "}
          {refused ? "Your decision was not recorded." : "You are looking at the earlier version."}
        </p>
        <button type="button" className="button primary" onClick={reload}>
          Load the new content
        </button>
      </Notice>
    </Bar>
  );
}

interface OvertakenProps extends Pick<BarProps, "reload"> {
  readonly rival: DecisionSummary | null;
  readonly refused: boolean;
}

function Overtaken({ rival, refused, reload }: OvertakenProps): ReactElement {
  return (
    <Bar>
      <Notice tone="warn">
        <p>
          <strong>Someone has decided since you opened this.</strong>{" "}
          {rival && (
            <>
              Their decision: <DecidedBy summary={rival} />{" "}
            </>
          )}
          {refused && "Your decision was not recorded."}
        </p>
        <button type="button" className="button primary" onClick={reload}>
          Look again
        </button>
      </Notice>
    </Bar>
  );
}

interface DecidedProps extends Pick<BarProps, "now" | "reload"> {
  readonly view: DecisionView;
  readonly moved: boolean;
}

function Decided({ view, now, moved, reload }: DecidedProps): ReactElement {
  return (
    <Bar>
      <Notice tone={toneOf(view.decision)}>
        <p>
          <strong>{decisions[view.decision].done}.</strong> {moved && "The content has changed since. "}
          <Link href={path`/runs/${view.run}`}>The run</Link>: <State state={now.status} />
        </p>
        <div className="page-actions">
          <button type="button" className="button" onClick={reload}>
            Review again
          </button>
          <Link href="/" className="button primary">
            Back to the inbox
          </Link>
        </div>
      </Notice>
    </Bar>
  );
}
