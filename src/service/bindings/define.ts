// Resolves the bindings that a Service or an Agent declares into the definitions that are stored.

import { computeJsonDigest } from "../../core/digest.ts";
import { parseDuration } from "../../core/duration.ts";
import { ProvisoError } from "../../core/error.ts";
import { findCardByRef, type StoredCard } from "../../store/service/cards.ts";
import type { TableReader } from "../../store/service/tables.ts";
import { type DeclaredBinding, ownerKey, parseGroupReference } from "../../verifiers/card/binding.ts";
import type { CardRef } from "../../verifiers/result.ts";
import type { BoundOperator } from "../outbox/enqueue.ts";
import type { BindingDefinition, GroupSource } from "./definition.ts";
import { computeLines } from "./versions.ts";

export interface DefinedBinding {
  readonly line: string;
  readonly card_uid: string;
  readonly verifier_uid: string;
  readonly definition: BindingDefinition;
}

interface ResolvedBinding extends Omit<DefinedBinding, "definition"> {
  readonly binding: DeclaredBinding;
  readonly operators: readonly BoundOperator[];
}

/** Identifies an owner across its versions. */
export function formatOwnerName({ kind, space, name }: StoredCard): string {
  return `${kind}:${space}/${name}`;
}

/** Ties an owner's bindings to registered cards, and to each other. */
export async function defineBindings(
  reader: TableReader,
  owner: StoredCard,
  bindings: readonly DeclaredBinding[],
): Promise<DefinedBinding[]> {
  const lines = computeLines(formatOwnerName(owner), bindings);
  const resolved: ResolvedBinding[] = [];

  for (const [index, binding] of bindings.entries())
    resolved.push({ line: lines[index] as string, ...(await resolve(reader, owner, binding)) });

  return resolved.map(({ binding, operators, ...columns }) => {
    const { references, ...declared } = binding;
    const definition = {
      ...declared,
      operators,
      sources: findSources(references, resolved),
      feeds: findFedGroups(binding, resolved),
    };

    return { ...columns, definition };
  });
}

async function resolve(
  reader: TableReader,
  owner: StoredCard,
  binding: DeclaredBinding,
): Promise<Omit<ResolvedBinding, "line">> {
  const resolveUid = async ({ uid: _, ...ref }: CardRef): Promise<string> => {
    const card = await findCardByRef(reader, owner.tenant, ref);
    if (card) return card.uid;

    throw new ProvisoError(
      "TARGET_NOT_FOUND",
      `The ${ref.kind} ${ref.name} ${ref.version} is not registered. Register it before ${owner.name}.`,
    );
  };

  const operators: BoundOperator[] = [];
  for (const { ref, spec } of binding.operators)
    operators.push({ id: ref ? { uid: await resolveUid(ref) } : { digest: computeJsonDigest(spec) }, spec });

  return {
    binding,
    operators,
    card_uid: binding.occurrence === ownerKey ? owner.uid : await resolveUid(binding.subject),
    verifier_uid: await resolveUid(binding.verifier),
  };
}

function fills(binding: DeclaredBinding, reference: string): boolean {
  return !binding.trigger && parseGroupReference(reference).verifier === binding.verifier.name;
}

function findSources(
  references: DeclaredBinding["references"],
  all: readonly ResolvedBinding[],
): Record<string, GroupSource> {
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

function findFedGroups(source: DeclaredBinding, all: readonly ResolvedBinding[]): BindingDefinition["feeds"] {
  return all.flatMap(({ line, binding: { trigger, references } }) =>
    trigger?.kind === "group_end" && Object.values(references).some((reference) => fills(source, reference))
      ? [{ line, quietMs: parseDuration(trigger.after) ?? 0 }]
      : [],
  );
}
