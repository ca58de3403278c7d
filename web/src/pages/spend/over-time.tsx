// A chart of a budget's use over time, beside a table of its calls.

import { scaleLinear, scaleTime } from "d3-scale";
import type { ReactElement } from "react";
import { Link } from "wouter";
import type { BudgetDetail, CallView } from "../../../../src/project/budget/views.ts";
import { path } from "../../api/client.ts";
import { formatCount } from "../../ui/count.ts";
import { Chart, type ChartAmounts, parts, sumAmounts } from "./chart.tsx";

const height = 220;
const margin = { top: 22, right: 16, bottom: 26, left: 48 };
const maxRows = 100;

type DataPoint = ChartAmounts & { readonly at: number };

/**
 * Running totals. A call reserves when it starts. At its end, that becomes its cost or is held as unknown.
 */
function computeRunningTotals(calls: readonly CallView[]): readonly DataPoint[] {
  const none = { spent: 0, reserved: 0, unknown: 0 };
  const changes = calls.flatMap(({ status, max, cost, started_at, ended_at }): DataPoint[] => {
    const start = { ...none, at: Date.parse(started_at), reserved: Number(max) };
    const end = { ...none, at: Date.parse(ended_at ?? started_at), reserved: -Number(max) };
    if (status === "running") return [start];

    return [
      start,
      cost === null || status === "unknown"
        ? { ...end, unknown: Number(max) }
        : { ...end, spent: Number(cost) },
    ];
  });

  let sum: ChartAmounts = none;

  return changes
    .sort((one, other) => one.at - other.at)
    .map(({ at, spent, reserved, unknown }) => {
      sum = { spent: sum.spent + spent, reserved: sum.reserved + reserved, unknown: sum.unknown + unknown };
      return { ...sum, at };
    });
}

export function OverTime({ budget }: { readonly budget: BudgetDetail }): ReactElement {
  return (
    <div className="spend-pair">
      <div>
        <h3>Over time</h3>
        <Chart
          label={`The use of ${budget.id} over time. The table of calls has the figures.`}
          height={height}
        >
          {(width) => <Areas budget={budget} width={width} />}
        </Chart>
      </div>
      <Calls calls={budget.calls} />
    </div>
  );
}

function Areas({ budget, width }: { readonly budget: BudgetDetail; readonly width: number }): ReactElement {
  const points = computeRunningTotals(budget.calls);
  const first = points[0]?.at ?? 0;
  const last = points.at(-1)?.at ?? 0;
  const right = width - margin.right;
  const limit = Number(budget.max);
  const peak = points.reduce((most, point) => Math.max(most, sumAmounts(point)), limit);
  const x = scaleTime([first, last + Math.max((last - first) / 6, 1)], [margin.left, right]);
  const y = scaleLinear([0, peak || 1], [height - margin.bottom, margin.top]).nice(4);
  const clock =
    last - first > 86_400_000
      ? ({ month: "short", day: "numeric" } as const)
      : ({ timeStyle: "medium" } as const);

  const top = (point: DataPoint, layer: number): number =>
    y(parts.slice(0, layer + 1).reduce((sum, part) => sum + point[part], 0));
  const area = (layer: number): string =>
    `M${margin.left},${y(0)}${points.map((point) => `H${x(point.at)}V${top(point, layer)}`).join("")}H${right}V${y(0)}Z`;
  const end = points.at(-1);

  return (
    <>
      {y.ticks(4).map((tick) => (
        <g key={tick}>
          <path className="spend-grid" d={`M${margin.left},${y(tick)}H${right}`} />
          <text x={margin.left - 8} y={y(tick) + 4} textAnchor="end">
            {y.tickFormat(4)(tick)}
          </text>
        </g>
      ))}
      {parts
        .map((part, layer) => <path key={part} className={`spend-area spend-${part}`} d={area(layer)} />)
        .reverse()}
      {end && budget.calls.some(({ status }) => status === "unknown") && (
        <text className="spend-query" x={right + 4} y={top(end, 2) + 4}>
          ?
        </text>
      )}
      <path className="spend-limit" strokeDasharray="5 4" d={`M${margin.left},${y(limit)}H${right}`} />
      <text x={right} y={y(limit) - 6} textAnchor="end">
        limit {budget.max} {budget.currency}
      </text>
      <text x={margin.left} y={height - 6}>
        {new Date(first).toLocaleString(undefined, clock)}
      </text>
      {last > first && (
        <text x={x(last)} y={height - 6} textAnchor="middle">
          {new Date(last).toLocaleString(undefined, clock)}
        </text>
      )}
    </>
  );
}

function Calls({ calls }: Pick<BudgetDetail, "calls">): ReactElement {
  return (
    <div className="spend-calls">
      <table className="table">
        <caption>
          {calls.length > maxRows ? `The last ${maxRows} of ` : ""}
          {formatCount(calls.length, "call")}
        </caption>
        <thead>
          <tr>
            <th>Started</th>
            <th>Step</th>
            <th className="spend-figure">Reserved</th>
            <th className="spend-figure">Cost</th>
          </tr>
        </thead>
        <tbody>
          {calls
            .slice(-maxRows)
            .reverse()
            .map(({ run, attempt, step, started_at, max, cost, status }) => (
              <tr key={`${run}/${attempt}`}>
                <td>
                  {new Date(started_at).toLocaleString(undefined, {
                    month: "short",
                    day: "numeric",
                    hour: "numeric",
                    minute: "2-digit",
                  })}
                </td>
                <td>
                  <Link href={path`/runs/${run}`}>{step}</Link>
                </td>
                <td className="spend-figure">{max}</td>
                <td className="spend-figure">{status === "settled" ? cost : status}</td>
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}
