import type { ReactElement } from "react";
import { Link } from "wouter";
import type { DecisionSummary } from "../../../../src/project/views.ts";
import { path } from "../../api/client.ts";
import { TimeAgo, UntrustedText } from "../../ui/text.tsx";
import { decisionLabels } from "./labels.ts";

/** Renders a decision as a phrase, such as "approved by human:ann in run 3f2a, 2 minutes ago." */
export function DecidedBy({ summary }: { readonly summary: DecisionSummary }): ReactElement {
  const { decision, actor, signed_by, run, at } = summary;

  return (
    <>
      <strong>{decisionLabels[decision].done.toLowerCase()}</strong> by{" "}
      <UntrustedText>{signed_by?.join(", ") ?? actor}</UntrustedText>
      {run && (
        <>
          {" in "}
          <Link href={path`/runs/${run}`}>run {run}</Link>
        </>
      )}
      , <TimeAgo at={at} />.
    </>
  );
}
