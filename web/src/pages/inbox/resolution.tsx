import type { ReactElement } from "react";
import { path } from "../../api/client.ts";
import { Act, Choices, Facts, type ItemProps } from "./act.tsx";

const words = {
  done: [
    "It happened",
    "The step counts as passed and the run goes on. If you are wrong, the effect is missing.",
  ],
  retry: ["Run it again", "The step starts afresh. If it did have its effect, that happens twice."],
  fail: ["Count it as failed", "The step fails, with no retry. Nothing that it did is undone."],
} as const;

export function Resolution({ item: { run, step, doubt }, onDone }: ItemProps): ReactElement | null {
  if (!doubt) return null;

  return (
    <Act
      url={path`/v1/runs/${run}/steps/${step}/resolve`}
      about={{ attempt: doubt.attempt }}
      label="Resolve"
      beside={
        <input className="field" name="comment" aria-label="Comment" placeholder="How you know (optional)" />
      }
      onDone={() => onDone(`Resolved ${step}.`)}
    >
      <Facts facts={{ Cause: doubt.reason, Item: doubt.item, Attempt: `${doubt.attempt}` }} />
      <Choices
        name="resolution"
        question="Look at what the step acts on, then say what became of it."
        values={doubt.answers}
        words={words}
      />
    </Act>
  );
}
