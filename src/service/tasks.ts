import { groupTask, scheduleTask } from "./bindings/tasks.ts";
import { executionTask } from "./executions/task.ts";
import { dispatchTask } from "./outbox/task.ts";
import type { Task } from "./service.ts";

/** What any worker may take. With the embedded store, chores do the same. */
export const tasks: readonly Task[] = [executionTask, dispatchTask, scheduleTask, groupTask];
