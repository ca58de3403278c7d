// Tracks the shell variables whose values can be known without running the line.

import { getOwn } from "../../core/json.ts";

/** Shell variables. `undefined` means that the variable is set, but its value is unknown. */
export type ShellVariables = Readonly<Record<string, string | undefined>>;

interface CommandWords {
  readonly program: string;
  readonly lead: readonly string[];
  readonly args: readonly string[];
}

// These keep the work linear in the length of a hostile line.
const maxVariables = 200;
const maxGrowth = 4096;

const reference = /^~(?=\/|$)|\$\{(\w+)(?::?([-?])([^{}]{0,200}))?\}|\$(\w+)/g;
const assignment = /^(\w+)(\+?)=(.*)$/s;

export const variableSetters = /^(export|unset|declare|typeset|readonly|local)$/;

/** Fills in the variables that are known, and leaves the others as written. */
export function expandVariables(word: string, variables: ShellVariables): string {
  let growth = 0;

  return word.replace(reference, (whole, braced?: string, sign?: string, fallback = "", bare?: string) => {
    const known = getOwn(variables, braced ?? bare ?? "HOME");
    const value = known === "" && sign === "-" ? fallback : (known ?? whole);
    growth += value.length;

    return growth > maxGrowth ? whole : value;
  });
}

/** The variables that a program gets from `NAME=value` words before it. */
export function applyAssignments(variables: ShellVariables, words: readonly string[]): ShellVariables {
  return assign(variables, parseAssignments(words));
}

/**
 * The shell's variables after a command. A reassigned one becomes unknown, since the assignment may be
 * conditional.
 */
export function updateVariables(
  { program, lead, args }: CommandWords,
  variables: ShellVariables,
): ShellVariables {
  if (/^(for|read|unset)$/.test(program)) {
    const names = program === "for" ? args.slice(0, 1) : args;
    return assign(
      variables,
      names.map((name) => [name, undefined]),
    );
  }

  const changes = parseAssignments(program === "" ? lead : variableSetters.test(program) ? args : []);

  return assign(
    variables,
    changes.map(([name, value]) => [
      name,
      Object.hasOwn(variables, name) && variables[name] !== value ? undefined : value,
    ]),
  );
}

type Assignment = readonly [name: string, value: string | undefined];

function parseAssignments(words: readonly string[]): Assignment[] {
  return words.flatMap((word): Assignment[] => {
    const [, name, appends, value] = assignment.exec(word) ?? [];

    return name === undefined ? [] : [[name, appends ? undefined : value]];
  });
}

function assign(variables: ShellVariables, changes: readonly Assignment[]): ShellVariables {
  if (changes.length === 0) return variables;

  const room = maxVariables - Object.keys(variables).length;
  const kept = changes.filter(([name], index) => index < room || Object.hasOwn(variables, name));

  return { ...variables, ...Object.fromEntries(kept) };
}
