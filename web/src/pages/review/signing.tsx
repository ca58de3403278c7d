import type { ReactElement } from "react";
import type { ReviewView, StandingView } from "../../../../src/project/queries/review/views.ts";
import { UntrustedText } from "../../ui/text.tsx";

interface SigningProps {
  readonly review: ReviewView;
  /** The digest of what the page shows, so that the command cannot sign newer content. */
  readonly digest: string;
  readonly approvers: NonNullable<StandingView["approvers"]>;
}

/** Shows the command that signs a decision. The page holds no key, so this is done in a terminal. */
export function Signing({ review, digest, approvers: { quorum, signed_by } }: SigningProps): ReactElement {
  return (
    <div className="review-signing">
      <p>
        <strong>
          {signed_by.length} of {quorum} {quorum === 1 ? "signature" : "signatures"}
        </strong>
        {signed_by.length > 0 && <UntrustedText>{` (${signed_by.join(", ")})`}</UntrustedText>}. To sign what
        you see, run this in the project's folder, or anywhere with --server, with your SSH key as FILE.
        reject, request-changes and waive take the same flags.
      </p>
      <code>{`proviso approve ${review.gate} --key FILE --run ${review.run} --seen ${review.standing.last_decision} --expect ${digest}`}</code>
    </div>
  );
}
