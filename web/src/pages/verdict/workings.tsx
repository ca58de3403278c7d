import type { ReactElement } from "react";
import type { Declaration, Outcome, StepResult } from "../../../../src/project/queries/verdict/judged.ts";
import { State } from "../../ui/state.tsx";
import { Foreign } from "../../ui/text.tsx";
import { Figures, Fold, Value } from "./parts.tsx";

/** Collapsed sections on how the verdict was reached: the evidence, the steps and the model usage. */
export function Workings({ outcome }: { readonly outcome: Outcome }): ReactElement {
  const { steps, usage = [] } = outcome;
  const evidence = Object.entries(outcome.evidence);
  const tokens = (count: number | null): string => count?.toLocaleString("en") ?? "unknown";

  return (
    <div className="card">
      <Fold className="verdict-working" summary={`Evidence (${evidence.length})`}>
        <Figures
          label="Evidence"
          head={["Slot", "What was judged"]}
          rows={evidence.map(([slot, declared]) => [slot, wordsFor(declared)])}
        />
      </Fold>
      {steps.length > 0 && (
        <Fold className="verdict-working" summary={`Steps (${steps.length})`}>
          <ul className="verdict-list">
            {steps.map((step) => (
              <Step key={step.id} step={step} />
            ))}
          </ul>
        </Fold>
      )}
      {usage.length > 0 && (
        <Fold className="verdict-working" summary={`Model usage (${usage.length})`}>
          <Figures
            label="Model usage"
            head={["Asked by", "Model", "Tokens in", "Tokens out"]}
            rows={usage.map((each) => [
              each.id,
              each.model,
              tokens(each.input_tokens),
              tokens(each.output_tokens),
            ])}
          />
        </Fold>
      )}
    </div>
  );
}

function Step({ step }: { readonly step: StepResult }): ReactElement {
  return (
    <li className="verdict-requirement">
      <State state={step.status} />
      <div className="verdict-stack">
        <p>
          <Foreign>{step.id}</Foreign>{" "}
          <span className="muted">
            {Math.round(step.duration_ms)} ms{step.attempts > 1 && `, ${step.attempts} attempts`}
          </span>
        </p>
        {step.reason && <Foreign>{step.reason}</Foreign>}
        {step.tool_calls && <Value label="Tool calls" value={step.tool_calls} />}
        {step.output !== undefined && <Value label="Output" value={step.output} />}
      </div>
    </li>
  );
}

function wordsFor(declared: Declaration): string {
  switch (declared.kind) {
    case "file":
      return `${declared.filename ?? declared.format}, ${declared.size_bytes.toLocaleString("en")} bytes, SHA-256 ${declared.sha256}`;
    case "artifact":
      return `The artifact ${declared.artifact.name} ${declared.artifact.version} ${declared.path ?? ""}`;
    case "trace":
      return `The trace ${declared.trace_id}`;
    case "json":
      return "A JSON value";
  }
}
