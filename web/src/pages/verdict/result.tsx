import type { ReactElement } from "react";
import type { Outcome, RequirementResult } from "../../../../src/project/queries/verdict/judged.ts";
import { path } from "../../api/client.ts";
import { Card } from "../../ui/layout.tsx";
import { State, toneOf } from "../../ui/state.tsx";
import { Foreign } from "../../ui/text.tsx";
import { Cited } from "./citation.tsx";
import { Drift } from "./drift.tsx";
import { Value } from "./parts.tsx";
import { Workings } from "./workings.tsx";

interface ResultProps {
  /** The URL under which the result's citations and evidence are served. */
  readonly base: string;
  readonly outcome: Outcome;
}

const order = ["failed", "inconclusive", "passed", "not_applicable"] as const;

/** Shows a verdict and its requirements, failures first. */
export function Result({ base, outcome }: ResultProps): ReactElement {
  const groups = order
    .map((name) => ({ name, members: outcome.requirements.filter((each) => each.outcome === name) }))
    .filter(({ members }) => members.length > 0);

  return (
    <>
      <div className={`verdict-banner tone-${toneOf(outcome.verdict)}`}>
        <h2>{outcome.verdict}</h2>
        <p>{groups.map(({ name, members }) => `${members.length} ${name.replace("_", " ")}`).join(" · ")}</p>
      </div>
      <Card title="Requirements" flush>
        <ul className="verdict-list">
          {groups
            .flatMap(({ members }) => members)
            .map((each) => (
              <Requirement key={each.id} base={base} outcome={outcome} requirement={each} />
            ))}
        </ul>
      </Card>
      <Workings outcome={outcome} />
    </>
  );
}

function Requirement(props: ResultProps & { readonly requirement: RequirementResult }): ReactElement {
  const { base, requirement } = props;
  const { id, statement, outcome, reason, actual, citations = [], detail } = requirement;

  return (
    <li className="verdict-requirement">
      <State state={outcome} />
      <div className="verdict-stack">
        <div>
          <h3>
            <Foreign>{statement}</Foreign>
          </h3>
          <p className="verdict-reason">
            <code>
              <Foreign>{id}</Foreign>
            </code>{" "}
            <Foreign>{reason}</Foreign>
          </p>
        </div>
        {actual !== undefined && <Value label="Actual" value={actual} />}
        {detail && <Drift report={detail.drift} check={requirement.check} />}
        {citations.map((citation, index) => {
          const url = base + path`/citations/${id}/${index + 1}`;
          const declared = props.outcome.evidence[citation.slot];

          return (
            <Cited
              key={url}
              citation={citation}
              source={(declared?.kind === "file" && declared.filename) || citation.slot}
              placeUrl={url}
              fileUrl={base + path`/evidence/${citation.slot}`}
            />
          );
        })}
      </div>
    </li>
  );
}
