import { digestOf } from "../../core/digest.ts";

/** Only a process of that runner takes the task. With no runner, any process does. */
export function continuationTask(runner: string | undefined): string {
  return runner === undefined ? "run" : `run:${shortened(runner)}`;
}

export function askTask(runner: string): string {
  return `ask:${shortened(runner)}`;
}

/** A runner's name may be longer than a task's can. */
function shortened(runner: string): string {
  return digestOf(runner).slice(-32);
}
