// Checks each step by itself: a unique id, exactly one action, and only keys that have an effect on it.

import { parseDuration } from "../../core/duration.ts";
import type { Json } from "../../core/json.ts";
import {
  actionKeys,
  actionsOf,
  type Fault,
  isHumanGate,
  type Place,
  type PlacedStep,
  textsIn,
} from "../document.ts";
import type { StepDocument } from "../schema.ts";
import { shellArgv, shellNames } from "../shell.ts";
import { opening } from "../template.ts";
import { faultIn, type Outline } from "./rule.ts";

/** Node fires a timer at once if it is set for 25 days or more. */
export const longestTimeoutMs = 24 * 86_400_000;

/** Keys that only one action takes, each with that action. */
const companions = Object.entries({ expect: "run", with: "call" });

const attemptKeys = [
  "requires",
  "retries",
  "timeout",
  "env",
  "idempotent",
  "probe",
  "lock",
  "each",
  "shell",
  "pass_env",
  "key",
  "changes",
] as const;

export function* stepFaults({ document, steps, byId }: Outline): Generator<Fault> {
  yield* envFaults(document.env, ["env"]);
  yield* shellKeyFaults(document.shell, ["shell"]);

  for (const placed of steps) {
    const { step, at } = placed;

    if (byId.get(step.id) !== placed) {
      yield faultIn(placed, ["id"], `An earlier step has the id "${step.id}". Rename one of them.`);
    }

    yield* actionFaults(placed);
    yield* commandFaults(placed);
    if (isHumanGate(step)) yield* humanGateFaults(placed);
    else if (step.timeout) yield* timeoutFaults(placed);
    if (step.changes !== undefined) yield* changesFaults(placed);
    yield* triggerFaults(placed);
    yield* envFaults(step.env, [...at, "env"]);
    yield* shellKeyFaults(step.shell, [...at, "shell"]);
  }
}

function* actionFaults(placed: PlacedStep): Generator<Fault> {
  const { step } = placed;
  const [first, second] = actionsOf(step);

  if (second) {
    yield faultIn(placed, [second], `Step "${step.id}" has both ${first} and ${second}. Split it in two.`);
  }
  if (!first && !step.gate) {
    const advice = `Add one of ${actionKeys.join(", ")}, or a gate for a person to decide.`;
    yield faultIn(placed, [], `Step "${step.id}" has no action and no gate. ${advice}`);
  }

  for (const [key, action] of companions) {
    if (key in step && !(action in step)) {
      yield faultIn(placed, [key], `${key} goes with ${action}, which step "${step.id}" does not have.`);
    }
  }
}

function* commandFaults(placed: PlacedStep): Generator<Fault> {
  for (const key of ["run", "probe"] as const) {
    if (placed.step[key] === undefined) continue;

    const [program] = [placed.step[key]].flat();

    if (String(program).trim() === "") yield faultIn(placed, [key], `${key} names no program. Add one.`);
    yield* nulFaults(placed.step[key], [...placed.at, key]);
  }
}

function* shellKeyFaults(shell: StepDocument["shell"], at: Place): Generator<Fault> {
  if (shell === undefined) return;

  yield* nulFaults(shell, at);

  if ([shell].flat().some((word) => word.includes(opening))) {
    yield { at, message: "shell cannot hold a template. Write the shell's name." };
  } else if (!shellArgv(shell)) {
    const advice =
      "For any other program or options, write a list that takes the script last, such as [python3, -c].";
    yield { at, message: `shell must be one of ${shellNames.join(", ")}, or a path to one. ${advice}` };
  }
}

function* humanGateFaults(placed: PlacedStep): Generator<Fault> {
  for (const key of attemptKeys.filter((key) => key in placed.step)) {
    const advice = key === "requires" ? "Use gate.depends_on instead." : "Remove it, or add an action.";
    yield faultIn(placed, [key], `${key} does nothing on "${placed.step.id}", a human gate. ${advice}`);
  }
}

function* changesFaults(placed: PlacedStep): Generator<Fault> {
  const { step, groups } = placed;
  if (step.parallel || [step, ...groups].some(({ requires }) => requires !== undefined)) return;

  yield faultIn(placed, ["changes"], `changes goes with requires, which step "${step.id}" does not have.`);
}

function* timeoutFaults(placed: PlacedStep): Generator<Fault> {
  const ms = parseDuration(placed.step.timeout ?? "");

  if (ms !== undefined && (ms < 1 || ms > longestTimeoutMs)) {
    yield faultIn(placed, ["timeout"], "timeout must be between 1ms and 24d.");
  }
}

function* triggerFaults(placed: PlacedStep): Generator<Fault> {
  const { step } = placed;
  const never = (trigger: string, why: string) =>
    faultIn(placed, ["on", trigger], `on.${trigger} never fires, since step "${step.id}" ${why}.`);

  for (const trigger of Object.keys(step.on ?? {})) {
    if (!step.gate && ["changes_requested", "rejected", "stale"].includes(trigger)) {
      yield never(trigger, "has no gate");
    }
    if (isHumanGate(step) && ["failed", "inconclusive"].includes(trigger)) {
      yield never(trigger, "is a human gate. Use on.rejected or on.changes_requested");
    }
  }
}

function* envFaults(env: StepDocument["env"], at: Place): Generator<Fault> {
  yield* nulFaults(env, at);

  for (const name of Object.keys(env ?? {})) {
    if (name.startsWith("PROVISO_") || name === "__proto__") {
      yield { at: [...at, name], message: `The variable ${name} is reserved by proviso. Use another name.` };
    }
  }
}

function* nulFaults(value: Json | undefined, place: Place): Generator<Fault> {
  for (const { at } of textsIn(value, place).filter(({ text }) => text.includes("\0"))) {
    yield { at, message: "A command or a variable cannot hold a NUL character. Remove it." };
  }
}
