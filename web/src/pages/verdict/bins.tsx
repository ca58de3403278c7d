import { scaleBand, scaleLinear } from "d3-scale";
import type { ReactElement } from "react";
import type { Bin, PsiEvidence } from "../../../../src/project/queries/verdict/judged.ts";
import { across, figure } from "./figure.ts";
import { Figures, Fold } from "./parts.tsx";

const floor = 150;
const mostLabels = 4;

/** A histogram that compares each bin's share of the baseline with its share of the current values. */
export function Bins({ psi: { bins, sample } }: { readonly psi: PsiEvidence }): ReactElement {
  const tallest = Math.max(...bins.map((each) => Math.max(each.bin.proportion, each.target_proportion)));
  const y = scaleLinear([0, tallest], [floor, 16]).nice(3);
  const x = scaleBand(bins.keys(), [9, 100]).padding(0.25);
  const half = x.bandwidth() / 2;

  const bar = (kind: string, left: number, share: number): ReactElement => (
    <rect className={kind} x={across(left)} width={across(half)} y={y(share)} height={floor - y(share)} />
  );

  return (
    <div>
      <p className="verdict-legend">
        <span className="baseline">Baseline</span>
        <span className="window">Now, {sample.toLocaleString("en")} values</span>
      </p>
      <svg
        height={floor + 22}
        role="img"
        aria-label="Each bin's share of the baseline, and of the values now"
      >
        {y.ticks(3).map((tick) => (
          <g key={tick}>
            <line className="plot-rule" x2="100%" y1={y(tick)} y2={y(tick)} />
            <text y={y(tick) - 4}>{percent(tick)}</text>
          </g>
        ))}
        {bins.map(({ bin, target_proportion }, index) => (
          <g key={bin.id}>
            {bar("plot-baseline", x(index) ?? 0, bin.proportion)}
            {bar("plot-window", (x(index) ?? 0) + half, target_proportion)}
            {index % Math.ceil(bins.length / mostLabels) === 0 && (
              <text x={across((x(index) ?? 0) + half)} y={floor + 16} textAnchor="middle">
                {tickOf(bin)}
              </text>
            )}
          </g>
        ))}
      </svg>
      <Fold className="verdict-aside" summary="The figures of each bin">
        <Figures
          label="Bins"
          head={["Bin", "Baseline", "Now", "Values"]}
          rows={bins.map(({ bin, target_proportion, target_count }) => [
            nameOf(bin),
            percent(bin.proportion),
            percent(target_proportion),
            String(target_count),
          ])}
        />
      </Fold>
    </div>
  );
}

function percent(share: number): string {
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
}

function nameOf({ lower, upper, categorical_value }: Bin): string {
  const edges = [
    typeof lower === "number" && `over ${figure(lower)}`,
    typeof upper === "number" && `up to ${figure(upper)}`,
  ];

  return categorical_value ?? (edges.filter(Boolean).join(", ") || "any other label");
}

function tickOf({ lower, upper, categorical_value: label }: Bin): string {
  if (typeof upper === "number") return `≤ ${Number(upper.toPrecision(4))}`;
  if (typeof lower === "number") return `> ${Number(lower.toPrecision(4))}`;

  return label !== null && label.length > 8 ? `${label.slice(0, 7)}…` : (label ?? "others");
}
