// Renders the comparison of agents that `proviso strategy` prints.
import type {
  ComparisonView,
  DefaultView,
  MeasureView,
  StrategyView,
  TaskView,
} from "../../project/queries/strategy/views.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderTable } from "./table.ts";
import { formatCount, formatDuration, formatShortList } from "./units.ts";

const shortfalls: Readonly<Record<ComparisonView["shortfalls"][number], string>> = {
  too_few_cases: "it takes at least 2",
  acceptance: "its acceptance is more than 0.03 lower",
  cost_unknown: "a cost is unknown or in another currency",
  cost: "it costs more than 0.9 times as much",
  time: "its p95 time is more than 800 ms longer",
};

export function renderStrategy({ tasks, broken }: StrategyView, style: Style): string[] {
  const sections = tasks.map((task) => renderTask(task, style));
  if (tasks.length === 0) sections.push(["No run has an agent step to compare."]);
  if (broken.length > 0)
    sections.push([`Left out as broken: ${formatShortList(broken)}. See \`proviso audit\`.`]);

  return sections.flatMap((lines, index) => (index === 0 ? lines : ["", ...lines]));
}

export function renderDefault({ kind, step, agent, revoked, revision, source, by }: DefaultView): string[] {
  const grounds = revoked
    ? `revoked by ${by}`
    : `adopted by ${by} on ${formatCount(source.cases, "paired case")} against ${source.baseline}`;
  const stands = revoked ? "is no longer" : "is";

  return [
    escapeForTerminal(
      `${agent} ${stands} the default of ${step} (${kind}): ${grounds}, revision ${revision}.`,
    ),
  ];
}

function renderTask(task: TaskView, style: Style): string[] {
  const rows = task.agents.map((one) => [one.agent, ...formatMeasures(one)].map((text) => ({ text })));
  const table = renderTable(["agent", "cases", "acceptance", "cost a case", "p95 time"], rows, style);

  return [
    escapeForTerminal(`${task.step} (${task.kind})`),
    ...(rows.length > 0 ? table : ["No gate has judged its work yet."]),
    ...task.comparisons.map(renderComparison),
    ...(task.default ? renderDefault(task.default) : []),
    ...renderAdvice(task),
  ];
}

function formatMeasures({ cases, acceptance, cost, currency, p95_ms }: MeasureView): string[] {
  const price = cost === null ? "unknown" : `${cost} ${currency ?? ""}`.trimEnd();

  return [String(cases), acceptance.toFixed(2), price, formatDuration(p95_ms)];
}

function renderComparison({ agent, baseline, paired, shortfalls: found }: ComparisonView): string {
  const verdict = found.map((one) => shortfalls[one]).join("; ") || "it meets every threshold";

  return `${agent} against ${baseline}, on ${formatCount(paired?.agent.cases ?? 0, "paired case")}: ${verdict}.`;
}

function renderAdvice({ kind, step, agents, proposal }: TaskView): string[] {
  if (agents.length === 1) return [`To compare, run the same inputs with \`--choose ${step}=AGENT\`.`];
  if (proposal === null) return [];

  const word = /^[\w.:/@-]+$/.test(kind) ? kind : `'${kind.replaceAll("'", "'\\''")}'`;

  return [escapeForTerminal(`Proposed: proviso strategy adopt ${step} ${proposal} --kind ${word}`)];
}
