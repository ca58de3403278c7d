import { scaleBand, scaleLinear } from "d3-scale";
import type { ReactElement } from "react";
import type { Bin, PsiEvidence } from "../../../../src/project/queries/verdict/evidence.ts";
import { formatNumber, toPercentage } from "./format.ts";
import { Collapsible, DataTable } from "./parts.tsx";

const axisY = 150;
const maxLabels = 4;

/** A histogram that compares each bin's share of the baseline with its share of the current values. */
export function Histogram({ psi: { bins, sample } }: { readonly psi: PsiEvidence }): ReactElement {
  const tallest = Math.max(...bins.map((each) => Math.max(each.bin.proportion, each.target_proportion)));
  const y = scaleLinear([0, tallest], [axisY, 16]).nice(3);
  const x = scaleBand(bins.keys(), [9, 100]).padding(0.25);
  const half = x.bandwidth() / 2;

  const bar = (kind: string, left: number, share: number): ReactElement => (
    <rect
      className={kind}
      x={toPercentage(left)}
      width={toPercentage(half)}
      y={y(share)}
      height={axisY - y(share)}
    />
  );

  return (
    <div>
      <p className="verdict-legend">
        <span className="baseline">Baseline</span>
        <span className="window">Now, {sample.toLocaleString("en")} values</span>
      </p>
      <svg
        height={axisY + 22}
        role="img"
        aria-label="Each bin's share of the baseline, and of the values now"
      >
        {y.ticks(3).map((tick) => (
          <g key={tick}>
            <line className="plot-rule" x2="100%" y1={y(tick)} y2={y(tick)} />
            <text y={y(tick) - 4}>{formatPercent(tick)}</text>
          </g>
        ))}
        {bins.map(({ bin, target_proportion }, index) => (
          <g key={bin.id}>
            {bar("plot-baseline", x(index) ?? 0, bin.proportion)}
            {bar("plot-window", (x(index) ?? 0) + half, target_proportion)}
            {index % Math.ceil(bins.length / maxLabels) === 0 && (
              <text x={toPercentage((x(index) ?? 0) + half)} y={axisY + 16} textAnchor="middle">
                {formatTickLabel(bin)}
              </text>
            )}
          </g>
        ))}
      </svg>
      <Collapsible className="verdict-aside" summary="The figures of each bin">
        <DataTable
          label="Bins"
          head={["Bin", "Baseline", "Now", "Values"]}
          rows={bins.map(({ bin, target_proportion, target_count }) => [
            formatBinName(bin),
            formatPercent(bin.proportion),
            formatPercent(target_proportion),
            String(target_count),
          ])}
        />
      </Collapsible>
    </div>
  );
}

function formatPercent(share: number): string {
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
}

function formatBinName({ lower, upper, categorical_value }: Bin): string {
  const edges = [
    typeof lower === "number" && `over ${formatNumber(lower)}`,
    typeof upper === "number" && `up to ${formatNumber(upper)}`,
  ];

  return categorical_value ?? (edges.filter(Boolean).join(", ") || "any other label");
}

function formatTickLabel({ lower, upper, categorical_value: label }: Bin): string {
  if (typeof upper === "number") return `≤ ${Number(upper.toPrecision(4))}`;
  if (typeof lower === "number") return `> ${Number(lower.toPrecision(4))}`;

  return label !== null && label.length > 8 ? `${label.slice(0, 7)}…` : (label ?? "others");
}
