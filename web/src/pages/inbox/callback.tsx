import type { ReactElement } from "react";
import { path } from "../../api/client.ts";
import { Foreign } from "../../ui/text.tsx";
import { Act, Choices, Facts, type ItemProps } from "./act.tsx";

const words = {
  advance: ["Advance", "Go where the outcome leads. It gets past no failure, gate or budget."],
  return: ["Return", "Enter the step again, as a new visit."],
  terminate: ["Terminate", "Cancel the run, for good."],
} as const;

/** The inbox item for a step that asks how the run should go on. */
export function Callback({
  item: { run, step, visit, facts, suggestions },
  onDone,
}: ItemProps): ReactElement | null {
  if (!facts || !suggestions) return null;

  return (
    <Act
      url={path`/v1/runs/${run}/steps/${step}/answer`}
      about={{ visit }}
      label="Answer"
      beside={
        <p className="muted">
          Why the suggestion: <Foreign>{suggestions.reasons.join("; ")}</Foreign>
        </p>
      }
      onDone={() => onDone(`Answered ${step}.`)}
    >
      <Facts
        facts={{
          Outcome: facts.failure ?? "passed",
          Visit: `${visit}`,
          Attempts: facts.observations.map(({ outcome }) => outcome).join(", "),
          "Steps done": `${facts.steps_done}`,
          Cost: facts.cost ?? "unknown",
          "Frames of context": Object.entries(facts.context)
            .map(([id, count]) => `${id}: ${count}`)
            .join(", "),
          "Next agent": suggestions.agent?.name,
        }}
      />
      <Choices
        name="answer"
        question="How should the run go on?"
        values={["advance", "return", "terminate"]}
        words={words}
        suggested={suggestions.decision}
      />
    </Act>
  );
}
