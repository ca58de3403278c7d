import type { Command, GateStep, Plan } from "./plan.ts";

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
export function bindersOf(gate: GateStep, plan: Plan): GateStep[] {
  const binders = new Set([gate]);

  for (const binder of gate.gate.inherits ? binders : []) {
    for (const id of binder.gate.dependsOn) {
      const dependency = plan.byId.get(id);
      if (dependency?.gate?.enforcement === "blocking") binders.add(dependency as GateStep);
    }
  }

  return [...binders];
}
