import type { ReactElement } from "react";
import { Link } from "wouter";
import type { RunView, WaitingView } from "../../../../src/project/views.ts";
import { path } from "../../api/client.ts";
import { Notice } from "../../ui/layout.tsx";
import { toneOf } from "../../ui/state.tsx";
import { Foreign } from "../../ui/text.tsx";

const wants: Readonly<Record<WaitingView["for"], string>> = {
  decision: "Review",
  callback: "Answer",
  budget: "See the budget of",
  resolution: "Resolve",
};

/** Says why the run has its status, and links to whatever it waits for. */
export function Standing({ view }: { readonly view: RunView }): ReactElement {
  const { run, status, reason, waiting, other_doubt: other, failed_effects: failed } = view;

  return (
    <>
      {(reason || waiting.length > 0) && (
        <Notice tone={toneOf(status)}>
          <p className="run-reason">
            <Foreign>{reason ?? "This run waits for a person."}</Foreign>
          </p>
          <div className="page-actions">
            {waiting.map((entry) => (
              <Link
                key={`${entry.step}/${entry.for}`}
                className="button primary run-wants"
                href={entry.for === "decision" ? path`/runs/${run}/gates/${entry.step}` : "/"}
              >
                {wants[entry.for]} “{entry.step}”{entry.for !== "decision" && " in the inbox"}
              </Link>
            ))}
            {other && !other.resolved && (
              <Link className="button primary run-wants" href={path`/runs/${other.run}`}>
                See run {other.run}
              </Link>
            )}
          </div>
        </Notice>
      )}
      {failed && (
        <Notice tone="warn">
          <p>
            <Foreign>{failed.join(", ")}</Foreign> failed after it had begun, so it may have had its effect.
            Trying again may repeat that. Only a person can.
          </p>
        </Notice>
      )}
      {view.replaced && (
        <Notice tone="warn">
          A person has replaced this run’s plan with a newer one. The run may finish its own steps, and
          authorizes nothing else.
        </Notice>
      )}
      {view.revoked && <Notice tone="bad">This run’s plan is revoked, so it authorizes nothing.</Notice>}
      {view.workflow_changed && (
        <Notice tone="quiet">
          The workflow file has changed. This run keeps the plan that it started with.
        </Notice>
      )}
    </>
  );
}
