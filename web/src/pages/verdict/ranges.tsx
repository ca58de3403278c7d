// Plots of a drift score against its threshold, and of a control chart's limits.

import { scaleLinear } from "d3-scale";
import type { ReactElement } from "react";
import type { Chart } from "../../../../src/project/queries/verdict/judged.ts";
import { across, figure } from "./figure.ts";

interface ScoreProps {
  readonly name: string;
  readonly score: number;
  readonly threshold: number;
  readonly drifted: boolean;
}

export function Score({ name, score, threshold, drifted }: ScoreProps): ReactElement {
  const x = scaleLinear([0, Math.max(score, threshold) * 1.1 || 1], [0, 100]);
  const words = `${name}: ${figure(score)}, against a threshold of ${figure(threshold)}.`;
  const limit = across(x(threshold));

  return (
    <div className={drifted ? "tone-bad" : "tone-good"}>
      <p>{words}</p>
      <svg height={50} role="img" aria-label={words}>
        <rect className="plot-track" y={8} width="100%" height={20} />
        <rect className="plot-allowed" y={8} width={limit} height={20} />
        <rect className="plot-measured" y={13} width={across(x(score))} height={10} />
        <line className="plot-limit" x1={limit} x2={limit} y1={3} y2={33} />
        <text x={limit} y={46} textAnchor={x(threshold) > 50 ? "end" : "start"}>
          threshold {figure(threshold)}
        </text>
      </svg>
    </div>
  );
}

interface LimitsProps {
  readonly name: string;
  readonly chart: Chart;
  readonly subgroups: number;
}

/** A result counts the subgroups outside the limits but keeps no values, so only their share is drawn. */
export function Limits({ name, chart, subgroups }: LimitsProps): ReactElement {
  const { lower, center, upper, signals } = chart;
  const x = scaleLinear([lower, upper], [14, 86]);
  const share = scaleLinear([0, subgroups], [0, 100]);
  const limits = `the baseline's limits, ${figure(lower)} to ${figure(upper)} around ${figure(center)}`;
  const words = `${name}: ${signals} of ${subgroups} subgroups outside ${limits}.`;
  const marks = Object.entries(lower === upper ? { center } : { lower, center, upper });

  return (
    <div className={signals > 0 ? "tone-bad" : "tone-good"}>
      <p>{words}</p>
      <svg height={84} role="img" aria-label={words}>
        <rect className="plot-track" y={8} width="100%" height={20} />
        <rect
          className="plot-allowed"
          x={across(x(lower))}
          y={8}
          width={across(x(upper) - x(lower))}
          height={20}
        />
        {marks.map(([mark, value]) => (
          <g key={mark}>
            <line
              className={`plot-limit ${mark}`}
              x1={across(x(value))}
              x2={across(x(value))}
              y1={3}
              y2={33}
            />
            <text x={across(x(value))} y={46} textAnchor="middle">
              {figure(value)}
            </text>
          </g>
        ))}
        <rect className="plot-track" y={56} width="100%" height={8} />
        <rect className="plot-measured" y={56} width={across(share(signals))} height={8} />
        <text y={79}>
          signals: {signals} of {subgroups}
        </text>
      </svg>
    </div>
  );
}
