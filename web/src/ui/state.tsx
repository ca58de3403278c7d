import {
  Ban,
  Check,
  CircleDashed,
  CircleHelp,
  Clock,
  History,
  Loader,
  type LucideIcon,
  Undo2,
  X,
} from "lucide-react";
import type { ReactElement } from "react";

export type Tone = "good" | "warn" | "bad" | "info" | "quiet";

/** The colour and icon of each state of a run, step, gate or requirement. Colour is never the only cue. */
const looks: Readonly<Record<string, readonly [Tone, LucideIcon]>> = {
  succeeded: ["good", Check],
  passed: ["good", Check],
  satisfied: ["good", Check],
  approved: ["good", Check],
  waived: ["info", Check],
  running: ["info", Loader],
  waiting: ["info", Clock],
  stale: ["warn", History],
  changes_requested: ["warn", Undo2],
  blocked_upstream: ["warn", Ban],
  uncertain: ["warn", CircleHelp],
  inconclusive: ["warn", CircleHelp],
  unknown: ["warn", CircleHelp],
  failed: ["bad", X],
  rejected: ["bad", X],
  broken: ["bad", X],
  cancelled: ["quiet", Ban],
};

export function toneOf(state: string): Tone {
  return looks[state]?.[0] ?? "quiet";
}

export function State({ state }: { readonly state: string }): ReactElement {
  const Icon = looks[state]?.[1] ?? CircleDashed;

  return (
    <span className={`badge tone-${toneOf(state)}`}>
      <Icon size={13} strokeWidth={2.5} aria-hidden />
      {state.replaceAll("_", " ")}
    </span>
  );
}
