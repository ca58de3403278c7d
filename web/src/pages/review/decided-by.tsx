import type { ReactElement } from "react";
import { Link } from "wouter";
import type { DecisionSummary } from "../../../../src/project/views.ts";
import { path } from "../../api/client.ts";
import { Ago, Foreign } from "../../ui/text.tsx";
import { decisions } from "./words.ts";

/** Renders a decision as a phrase, such as "approved by human:ann in run 3f2a, 2 minutes ago." */
export function DecidedBy({ summary }: { readonly summary: DecisionSummary }): ReactElement {
  const { decision, actor, signed_by, run, at } = summary;

  return (
    <>
      <strong>{decisions[decision].done.toLowerCase()}</strong> by{" "}
      <Foreign>{signed_by?.join(", ") ?? actor}</Foreign>
      {run && (
        <>
          {" in "}
          <Link href={path`/runs/${run}`}>run {run}</Link>
        </>
      )}
      , <Ago at={at} />.
    </>
  );
}
