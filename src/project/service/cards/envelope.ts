import { stringify } from "safe-stable-stringify";
import * as z from "zod";
import { digestOf } from "../../../core/digest.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import type { CardName } from "../../../store/service/cards.ts";
import { invalidCard, problemOf } from "../../../verifiers/card/problem.ts";
import { cardName, version } from "../../../verifiers/card/schema/names.ts";
import type { Place } from "../../../workflow/document.ts";

export const uidPattern = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

const tags = z.record(z.string(), z.string()).nullish();

const envelope = z.strictObject({
  $schema: z.string().optional(),
  apiVersion: z.enum(["proviso/v1", "wyrd/v1"]),
  kind: z.string().regex(/^[A-Z][A-Za-z0-9]{0,63}$/, "must be a word with a capital first, such as Verifier"),
  metadata: z.strictObject({
    name: cardName,
    version,
    space: cardName.nullish(),
    uid: z.string().regex(uidPattern, "must be a UUIDv7 in lower case, or be left out").nullish(),
    labels: tags,
    annotations: tags,
  }),
  spec: z.record(z.string(), z.unknown()),
});

export interface Identity extends CardName {
  /** The uid that the card asks for. */
  readonly uid: string | undefined;
  /** Of its content. The order of keys, the uid and spelling out the default space make no difference. */
  readonly digest: string;
}

/** What every card has, whatever its kind. Throws `CARD_INVALID`. */
export function identityOf(card: Json): Identity {
  const { data, error } = envelope.safeParse(card);

  if (!data) {
    throw invalidCard(
      "The card",
      error.issues.map(({ path, message }) => problemOf({ rule: "shape", at: path as Place, message })),
    );
  }

  const { uid, ...written } = data.metadata;
  const metadata = { ...written, space: written.space ?? "default" };
  const { name, version, space } = metadata;
  const digest = digestOf(stringify({ ...(card as JsonObject), $schema: undefined, metadata }));

  return { kind: data.kind, space, name, version, uid: uid ?? undefined, digest };
}

/** The card as the rules for Verifiers read it: with its uid, and without the bindings that only a server knows. */
export function forLinking(document: JsonObject, uid: string | undefined): JsonObject {
  const metadata = { ...(document.metadata as JsonObject), ...(uid && { uid }) };
  if (document.kind !== "Agent" || !isObject(document.spec)) return { ...document, metadata };

  const { verified_by: _, ...spec } = document.spec as JsonObject;
  return { ...document, metadata, spec };
}
