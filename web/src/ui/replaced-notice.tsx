import type { ReactElement } from "react";
import { Notice } from "./layout.tsx";

/** Warns that a run's plan is no longer the one in force. */
export function ReplacedNotice(): ReactElement {
  return (
    <Notice tone="warn">
      A person has replaced this run’s plan with a newer one. The run may finish its own steps, and authorizes
      nothing else.
    </Notice>
  );
}
