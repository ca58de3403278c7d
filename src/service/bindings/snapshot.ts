// Builds the inputs of a group's execution from its members.

import { compareNumbers, isNumber } from "../../core/exact-number.ts";
import { getOwn, isObject, type Json } from "../../core/json.ts";
import { parseGroupReference } from "../../verifiers/card/binding.ts";
import type { Declaration } from "../../verifiers/result.ts";
import type { GroupSnapshot } from "../executions/work.ts";

/** An execution of a group, once it has ended. */
export interface EndedMember {
  readonly id: string;
  readonly verifier: string;
  readonly recordedAt: number;
  readonly inputs: Readonly<Record<string, Declaration>>;
  /** By requirement. Empty if it ended with no result. */
  readonly outcomes: Readonly<Record<string, string>>;
}

/** The value of each group slot, with the ids of the executions that it came from in the same order. */
export function buildGroupInputs(
  slots: Readonly<Record<string, { readonly reference: string }>>,
  orderBy: string | undefined,
  members: readonly EndedMember[],
): { readonly inputs: Record<string, Declaration>; readonly group: GroupSnapshot } {
  const ordered = members.toSorted(
    (a, b) =>
      compare(readSortKey(a, orderBy), readSortKey(b, orderBy)) ||
      a.recordedAt - b.recordedAt ||
      compare(a.id, b.id),
  );
  const inputs: Record<string, Declaration> = {};
  const sources: Record<string, GroupSnapshot["sources"][string]> = {};

  for (const [slot, { reference }] of Object.entries(slots)) {
    const read = parseGroupReference(reference);
    const found = ordered.filter(({ verifier }) => verifier === read.verifier);
    const value = found.map((member) =>
      "slot" in read
        ? readInput(member, read.slot)
        : (getOwn(member.outcomes, read.requirement) ?? "inconclusive"),
    );

    inputs[slot] = { kind: "json", value };
    sources[slot] = { reference, execution_ids: found.map(({ id }) => id) };
  }

  return { inputs, group: { sources } };
}

/** The value of the path `inputs.SLOT`. */
function readInput({ inputs }: EndedMember, slot: string): Json {
  const declaration = getOwn(inputs, slot);
  if (!declaration) return null;

  return declaration.kind === "json" ? declaration.value : (declaration as Json);
}

function readSortKey(member: EndedMember, orderBy: string | undefined): unknown {
  const [, slot, ...fields] = orderBy?.split(".") ?? [];
  if (slot === undefined) return undefined;

  return fields.reduce<unknown>(
    (value, field) => (isObject(value) ? getOwn(value, field) : undefined),
    readInput(member, slot),
  );
}

/** Sorts numbers first, then strings, then everything else. */
function compare(a: unknown, b: unknown): number {
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return Number(a > b) - Number(a < b);

  const rank = (value: unknown): number =>
    ["string", "number"].indexOf(isNumber(value) ? "number" : typeof value);
  return rank(b) - rank(a);
}
