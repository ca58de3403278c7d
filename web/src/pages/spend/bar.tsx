import { scaleLinear } from "d3-scale";
import type { ReactElement } from "react";
import { Chart, type ChartAmounts, sumAmounts } from "./chart.tsx";

const minUnknownWidth = 14;

interface SpendBarProps {
  readonly label: string;
  readonly sizes: ChartAmounts;
  readonly unknownCalls: number;
  /** The amount that the full width represents, unless the total is larger. */
  readonly extent: number;
  readonly limit?: number;
}

/** A stacked bar of spent, reserved and unknown amounts, with a mark at the limit. */
export function SpendBar({ label, sizes, unknownCalls, extent, limit }: SpendBarProps): ReactElement {
  return (
    <Chart label={label} height={26}>
      {(width) => {
        const room = width - (unknownCalls > 0 ? 2 * minUnknownWidth : 2);
        const x = scaleLinear([0, Math.max(extent, sumAmounts(sizes)) || 1], [0, room]);
        const known = x(sizes.spent + sizes.reserved);
        const unknown = Math.max(x(sizes.unknown), minUnknownWidth);
        const row = { y: 4, height: 18 };

        return (
          <>
            {limit !== undefined && <rect className="spend-track" width={x(limit)} {...row} />}
            <rect className="spend-spent" width={x(sizes.spent)} {...row} />
            <rect className="spend-reserved" x={x(sizes.spent)} width={x(sizes.reserved)} {...row} />
            {unknownCalls > 0 && (
              <>
                <rect className="spend-unknown" x={known} width={unknown} {...row} />
                <text className="spend-query" x={known + unknown + 4} y={18}>
                  ?
                </text>
              </>
            )}
            {limit !== undefined && <path className="spend-limit" d={`M${x(limit)},0V26`} />}
          </>
        );
      }}
    </Chart>
  );
}
