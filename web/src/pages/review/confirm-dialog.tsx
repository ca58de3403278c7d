import { type KeyboardEvent, type ReactElement, useEffect, useRef } from "react";
import type { DecisionKind } from "../../../../src/gates/gate.ts";
import type { ReviewView } from "../../../../src/project/queries/review/views.ts";
import { Notice } from "../../ui/layout.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { decisionLabels, formatSubjectCount } from "./labels.ts";

interface ConfirmDialogProps {
  readonly review: ReviewView;
  readonly decision: DecisionKind;
  readonly comment: string;
  readonly busy: boolean;
  readonly error: Error | null;
  onComment(comment: string): void;
  onConfirm(): void;
  onClose(): void;
}

/** The dialog that states what a decision covers and does, and takes its comment, before it is sent. */
export function ConfirmDialog(props: ConfirmDialogProps): ReactElement {
  const { review, decision, comment, busy, error, onComment, onConfirm, onClose } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const needsReason = decision === "waived";
  const ready = !busy && !(needsReason && comment.trim() === "");

  useEffect(() => dialog.current?.showModal(), []);

  function onKeyDown({ key, ctrlKey, metaKey, repeat }: KeyboardEvent): void {
    if (key === "Enter" && (ctrlKey || metaKey) && !repeat && ready) onConfirm();
  }

  return (
    <dialog ref={dialog} className="review-confirm" aria-labelledby="confirm-title" onClose={onClose}>
      <h2 id="confirm-title">
        {decisionLabels[decision].verb}: <UntrustedText>{review.gate}</UntrustedText>
      </h2>
      <p>
        This covers {formatSubjectCount(review)}.{" "}
        <UntrustedText>{describeConsequence(review, decision)}</UntrustedText>
      </p>
      <label>
        {needsReason ? "Reason (required)" : "Comment (optional)"}
        <textarea
          className="field"
          rows={3}
          value={comment}
          onChange={(event) => onComment(event.target.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      {error && (
        <Notice tone="bad">
          <UntrustedText>{error.message}</UntrustedText>
        </Notice>
      )}
      <div className="page-actions">
        <button type="button" className="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button type="button" className="button primary" disabled={!ready} onClick={onConfirm}>
          {decisionLabels[decision].verb} <kbd aria-hidden>Ctrl Enter</kbd>
        </button>
      </div>
    </dialog>
  );
}

function describeConsequence({ operations, budgets }: ReviewView, decision: DecisionKind): string {
  const unlocked = [
    ...operations.map(({ name }) => name),
    ...budgets.map(({ max, currency }) => `spending up to ${max} ${currency}`),
  ];

  switch (decision) {
    case "approved":
      return unlocked.length > 0 ? `It unlocks ${unlocked.join(", ")}.` : "It lets the run go on.";
    case "changes_requested":
      return "The work is sent back with your comment.";
    case "rejected":
      return "The run fails, unless the workflow has a route for a rejection.";
    case "waived":
      return "The gate stops blocking, but grants no operation.";
  }
}
