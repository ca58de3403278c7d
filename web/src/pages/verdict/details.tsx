import type { ReactElement } from "react";
import type { Declaration, Outcome, StepResult } from "../../../../src/project/queries/verdict/evidence.ts";
import { StateBadge } from "../../ui/state-badge.tsx";
import { UntrustedText } from "../../ui/text.tsx";
import { Collapsible, DataTable, JsonValue } from "./parts.tsx";

/** Collapsed sections on how the verdict was reached: the evidence, the steps and the model usage. */
export function VerdictDetails({ outcome }: { readonly outcome: Outcome }): ReactElement {
  const { steps, usage = [] } = outcome;
  const evidence = Object.entries(outcome.evidence);
  const tokens = (count: number | null): string => count?.toLocaleString("en") ?? "unknown";

  return (
    <div className="card">
      <Collapsible className="verdict-working" summary={`Evidence (${evidence.length})`}>
        <DataTable
          label="Evidence"
          head={["Slot", "What was judged"]}
          rows={evidence.map(([slot, declared]) => [slot, describeEvidence(declared)])}
        />
      </Collapsible>
      {steps.length > 0 && (
        <Collapsible className="verdict-working" summary={`Steps (${steps.length})`}>
          <ul className="verdict-list">
            {steps.map((step) => (
              <Step key={step.id} step={step} />
            ))}
          </ul>
        </Collapsible>
      )}
      {usage.length > 0 && (
        <Collapsible className="verdict-working" summary={`Model usage (${usage.length})`}>
          <DataTable
            label="Model usage"
            head={["Asked by", "Model", "Tokens in", "Tokens out"]}
            rows={usage.map((each) => [
              each.id,
              each.model,
              tokens(each.input_tokens),
              tokens(each.output_tokens),
            ])}
          />
        </Collapsible>
      )}
    </div>
  );
}

function Step({ step }: { readonly step: StepResult }): ReactElement {
  return (
    <li className="verdict-requirement">
      <StateBadge state={step.status} />
      <div className="verdict-stack">
        <p>
          <UntrustedText>{step.id}</UntrustedText>{" "}
          <span className="muted">
            {Math.round(step.duration_ms)} ms{step.attempts > 1 && `, ${step.attempts} attempts`}
          </span>
        </p>
        {step.reason && <UntrustedText>{step.reason}</UntrustedText>}
        {step.tool_calls && <JsonValue label="Tool calls" value={step.tool_calls} />}
        {step.output !== undefined && <JsonValue label="Output" value={step.output} />}
      </div>
    </li>
  );
}

function describeEvidence(declared: Declaration): string {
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
