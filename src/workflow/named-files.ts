import type { Command, GateStep, Plan } from "./plan.ts";
import { isBlocking, withUpstream } from "./structure.ts";

/** A redirection, a quoted string, or a bare word. Enough for a warning; no shell parser. */
const shellToken = /(?<=^|\s)#.*|(>[>|]?\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"'`;&|<>()]+))/g;

/** The words of a command that could name a file that it runs. One that it only redirects to is not. */
export function wordsOf(command: Command): readonly string[] {
  if (typeof command !== "string") return command;

  return [...command.matchAll(shellToken)].flatMap(([, redirection, doubled, single, bare]) =>
    redirection ? [] : (doubled ?? single ?? bare ?? []),
  );
}

/** The gate, and the gates whose subjects it inherits. */
export function bindersOf(gate: GateStep, plan: Plan): Iterable<GateStep> {
  return gate.gate.inherits ? withUpstream(plan, [gate], isBlocking) : [gate];
}
