// Plots of a drift score against its threshold, and of a control chart's limits.

import { scaleLinear } from "d3-scale";
import type { ReactElement } from "react";
import type { Chart } from "../../../../src/project/queries/verdict/evidence.ts";
import { formatNumber, toPercentage } from "./format.ts";

interface ScorePlotProps {
  readonly name: string;
  readonly score: number;
  readonly threshold: number;
  readonly drifted: boolean;
}

export function ScorePlot({ name, score, threshold, drifted }: ScorePlotProps): ReactElement {
  const x = scaleLinear([0, Math.max(score, threshold) * 1.1 || 1], [0, 100]);
  const description = `${name}: ${formatNumber(score)}, against a threshold of ${formatNumber(threshold)}.`;
  const limit = toPercentage(x(threshold));

  return (
    <div className={drifted ? "tone-bad" : "tone-good"}>
      <p>{description}</p>
      <svg height={50} role="img" aria-label={description}>
        <rect className="plot-track" y={8} width="100%" height={20} />
        <rect className="plot-allowed" y={8} width={limit} height={20} />
        <rect className="plot-measured" y={13} width={toPercentage(x(score))} height={10} />
        <line className="plot-limit" x1={limit} x2={limit} y1={3} y2={33} />
        <text x={limit} y={46} textAnchor={x(threshold) > 50 ? "end" : "start"}>
          threshold {formatNumber(threshold)}
        </text>
      </svg>
    </div>
  );
}

interface ControlChartProps {
  readonly name: string;
  readonly chart: Chart;
  readonly subgroups: number;
}

/** A result counts the subgroups outside the limits but keeps no values, so only their share is drawn. */
export function ControlChart({ name, chart, subgroups }: ControlChartProps): ReactElement {
  const { lower, center, upper, signals } = chart;
  const x = scaleLinear([lower, upper], [14, 86]);
  const share = scaleLinear([0, subgroups], [0, 100]);
  const limits = `the baseline's limits, ${formatNumber(lower)} to ${formatNumber(upper)} around ${formatNumber(center)}`;
  const description = `${name}: ${signals} of ${subgroups} subgroups outside ${limits}.`;
  const marks = Object.entries(lower === upper ? { center } : { lower, center, upper });

  return (
    <div className={signals > 0 ? "tone-bad" : "tone-good"}>
      <p>{description}</p>
      <svg height={84} role="img" aria-label={description}>
        <rect className="plot-track" y={8} width="100%" height={20} />
        <rect
          className="plot-allowed"
          x={toPercentage(x(lower))}
          y={8}
          width={toPercentage(x(upper) - x(lower))}
          height={20}
        />
        {marks.map(([mark, value]) => (
          <g key={mark}>
            <line
              className={`plot-limit ${mark}`}
              x1={toPercentage(x(value))}
              x2={toPercentage(x(value))}
              y1={3}
              y2={33}
            />
            <text x={toPercentage(x(value))} y={46} textAnchor="middle">
              {formatNumber(value)}
            </text>
          </g>
        ))}
        <rect className="plot-track" y={56} width="100%" height={8} />
        <rect className="plot-measured" y={56} width={toPercentage(share(signals))} height={8} />
        <text y={79}>
          signals: {signals} of {subgroups}
        </text>
      </svg>
    </div>
  );
}
