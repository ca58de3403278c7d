import { own } from "../../core/json.ts";
import type { GateView, RunView, StepView } from "../../project/views.ts";
import type { Style } from "../terminal/style.ts";
import { renderHeadline, renderOutlook } from "./run.ts";
import { type Cell, renderTable, stateCell } from "./table.ts";
import { some } from "./units.ts";

export function renderStatus(view: RunView, style: Style): string[] {
  const gates = new Map(view.gates.map((gate) => [gate.id, gate]));
  const rows = view.steps.map((step) => rowOf(step, gates.get(step.id), view.elsewhere));
  const outlook = renderOutlook(view, style);

  return [
    renderHeadline(view, style),
    "",
    ...renderTable(["STEP", "STATUS", "VISITS", "GATE", "NOTE"], rows, style),
    ...(outlook.length > 0 ? ["", ...outlook] : []),
  ];
}

function rowOf(step: StepView, gate: GateView | undefined, elsewhere = false): Cell[] {
  return [
    { text: step.parent === undefined ? step.id : `  ${step.id}` },
    stateCell(step.status),
    { text: step.visits > 1 ? String(step.visits) : "" },
    ...(gate ? [stateCell(gate.state), { text: noteOn(gate, elsewhere) }] : []),
  ];
}

function noteOn(gate: GateView, elsewhere: boolean): string {
  const { level, digest, changed, labels = {}, blocked_by, approvers } = gate;
  const names = new Set(changed.map((key) => own(labels, key) ?? key));
  const notes = [
    level === "advisory_signal" && "advisory",
    elsewhere && digest === null && "not knowable from here",
    changed.length > 0 && `${some([...names])} changed`,
    approvers && `signed by ${approvers.signed_by.length} of ${approvers.quorum}`,
    blocked_by.length > 0 && `blocked by ${some(blocked_by)}`,
  ];

  return notes.filter(Boolean).join("; ");
}
