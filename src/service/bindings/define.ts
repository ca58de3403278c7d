import { digestOfJson } from "../../core/digest.ts";
import { parseDuration } from "../../core/duration.ts";
import { ProvisoError } from "../../core/error.ts";
import { findCardByRef, type StoredCard } from "../../store/service/cards.ts";
import type { TableReader } from "../../store/service/tables.ts";
import { type DeclaredBinding, groupReferenceOf, ownerKey } from "../../verifiers/card/binding.ts";
import type { CardRef } from "../../verifiers/result.ts";
import type { BoundOperator } from "../outbox/enqueue.ts";
import type { Definition, Source } from "./definition.ts";
import { linesOf } from "./succession.ts";

export interface Defined {
  readonly line: string;
  readonly card_uid: string;
  readonly verifier_uid: string;
  readonly definition: Definition;
}

interface Resolved extends Omit<Defined, "definition"> {
  readonly binding: DeclaredBinding;
  readonly operators: readonly BoundOperator[];
}

/** The same for all versions of an owner. */
export function ownerNameOf({ kind, space, name }: StoredCard): string {
  return `${kind}:${space}/${name}`;
}

/** Ties an owner's bindings to registered cards, and to each other. */
export async function define(
  reader: TableReader,
  owner: StoredCard,
  bindings: readonly DeclaredBinding[],
): Promise<Defined[]> {
  const lines = linesOf(ownerNameOf(owner), bindings);
  const resolved: Resolved[] = [];

  for (const [index, binding] of bindings.entries())
    resolved.push({ line: lines[index] as string, ...(await resolve(reader, owner, binding)) });

  return resolved.map(({ binding, operators, ...columns }) => {
    const { references, ...declared } = binding;
    const definition = {
      ...declared,
      operators,
      sources: sourcesOf(references, resolved),
      feeds: fedBy(binding, resolved),
    };

    return { ...columns, definition };
  });
}

async function resolve(
  reader: TableReader,
  owner: StoredCard,
  binding: DeclaredBinding,
): Promise<Omit<Resolved, "line">> {
  const uidOf = async ({ uid: _, ...ref }: CardRef): Promise<string> => {
    const card = await findCardByRef(reader, owner.tenant, ref);
    if (card) return card.uid;

    throw new ProvisoError(
      "TARGET_NOT_FOUND",
      `The ${ref.kind} ${ref.name} ${ref.version} is not registered. Register it before ${owner.name}.`,
    );
  };

  const operators: BoundOperator[] = [];
  for (const { ref, spec } of binding.operators)
    operators.push({ id: ref ? { uid: await uidOf(ref) } : { digest: digestOfJson(spec) }, spec });

  return {
    binding,
    operators,
    card_uid: binding.occurrence === ownerKey ? owner.uid : await uidOf(binding.subject),
    verifier_uid: await uidOf(binding.verifier),
  };
}

function fills(binding: DeclaredBinding, reference: string): boolean {
  return !binding.trigger && groupReferenceOf(reference).verifier === binding.verifier.name;
}

function sourcesOf(
  references: DeclaredBinding["references"],
  all: readonly Resolved[],
): Record<string, Source> {
  return Object.fromEntries(
    Object.entries(references).flatMap(([slot, reference]) =>
      all
        .filter(({ binding }) => fills(binding, reference))
        .map(({ binding, card_uid, verifier_uid }) => [
          slot,
          {
            reference,
            subject_occurrence_key: binding.occurrence,
            card_uid,
            verifier_card_uid: verifier_uid,
          },
        ]),
    ),
  );
}

function fedBy(source: DeclaredBinding, all: readonly Resolved[]): Definition["feeds"] {
  return all.flatMap(({ line, binding: { trigger, references } }) =>
    trigger?.kind === "group_end" && Object.values(references).some((reference) => fills(source, reference))
      ? [{ line, quietMs: parseDuration(trigger.after) ?? 0 }]
      : [],
  );
}
