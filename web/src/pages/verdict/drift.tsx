import type { ReactElement } from "react";
import type {
  DriftReport,
  FeatureReport,
  RequirementResult,
} from "../../../../src/project/queries/verdict/evidence.ts";
import { UntrustedText } from "../../ui/text.tsx";
import { formatNumber } from "./format.ts";
import { Histogram } from "./histogram.tsx";
import { ControlChart, ScorePlot } from "./plots.tsx";

interface DriftProps {
  readonly report: DriftReport;
  readonly check: RequirementResult["check"];
}

const words = { Drift: "drifted", NoDrift: "did not drift", Inconclusive: "could not be measured" } as const;

/** Shows a drift check's result, with a plot for each feature. */
export function Drift({ report, check }: DriftProps): ReactElement {
  const baseline = (check.profile as { baseline_value?: number } | undefined)?.baseline_value;

  return (
    <>
      {Object.values(report.features).map((feature) => (
        <div key={feature.feature} className="verdict-drift">
          <h4>
            <UntrustedText>{feature.feature}</UntrustedText> {words[feature.verdict]}
          </h4>
          <Plot feature={feature} baseline={baseline} />
        </div>
      ))}
    </>
  );
}

function Plot(props: { readonly feature: FeatureReport; readonly baseline?: number }): ReactElement | null {
  const { score, threshold, verdict, evidence } = props.feature;
  if (score === null || threshold === null) return null;

  if (evidence && "Spc" in evidence) {
    const { x_bar, s, subgroups, subgroup_size } = evidence.Spc;

    return (
      <>
        <ControlChart name={`Mean of each ${subgroup_size}`} chart={x_bar} subgroups={subgroups} />
        <ControlChart name={`Standard deviation of each ${subgroup_size}`} chart={s} subgroups={subgroups} />
      </>
    );
  }

  const baseline = props.baseline === undefined ? "" : ` of ${formatNumber(props.baseline)}`;
  const name = evidence ? "Population stability index" : `Distance of the mean from the baseline${baseline}`;

  return (
    <>
      <ScorePlot name={name} score={score} threshold={threshold} drifted={verdict === "Drift"} />
      {evidence && <Histogram psi={evidence.Psi} />}
    </>
  );
}
