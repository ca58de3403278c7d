import { posix, win32 } from "node:path";
import { type Json, own } from "../../../core/json.ts";
import type { DocumentPath } from "../../../workflow/document.ts";
import { limits } from "../../../workflow/limits.ts";
import { quote } from "../../../workflow/nearest.ts";
import type { Schedule } from "../../drift/schedule.ts";
import type { Operator } from "../../operators/schema.ts";
import type { CardRef } from "../../result.ts";
import type { CardFault, CardRule } from "../problem.ts";
import type { Card, CardOf } from "../schema/card.ts";
import { parseCardShape } from "../shape.ts";
import type { Bundle } from "../verifier.ts";

/** What a card points to. A path is relative to the folder of the bundle's own card. */
export type CardReference =
  | { readonly kind: "card" | "text"; readonly path: string }
  | { readonly kind: "named"; readonly ref: CardRef };

/** What can be checked only by a library that is loaded on demand. */
export type DeferredCheck =
  | { readonly operator: Operator }
  | { readonly selector: string }
  | { readonly schema: Json }
  | { readonly schedule: Schedule };

/** What one pass over a bundle learns. */
export class LinkState {
  readonly faults: CardFault[] = [];
  /** By key, what is pointed to but not in the bundle, and the first place that points to it. */
  readonly wanted = new Map<string, { readonly reference: CardReference; readonly site: CardLocation }>();
  readonly deferred: {
    readonly subject: DeferredCheck;
    readonly rule: CardRule;
    readonly site: CardLocation;
  }[] = [];
  readonly #cards = new Map<string, Card | undefined>();

  constructor(readonly bundle: Bundle) {}

  /** No more can be reported. Each hint compares a name with all others, so looking on would be quadratic. */
  get isFull(): boolean {
    return this.faults.length > limits.problems;
  }

  parseCard(key: string, value: Json): Card | undefined {
    if (this.#cards.has(key)) return this.#cards.get(key);

    const shape = parseCardShape(value);
    for (const fault of "faults" in shape ? shape.faults : [])
      this.faults.push({ ...fault, card: key, rule: "shape" });

    this.#cards.set(key, "card" in shape ? shape.card : undefined);
    return this.#cards.get(key);
  }
}

interface OwningCard {
  readonly key: string;
  readonly folder: string;
  readonly card: Card;
}

export interface OpenedCard<Kind extends Card["kind"]> {
  readonly card: CardOf<Kind>;
  /** Of its `spec`. */
  readonly site: CardLocation;
}

/** A place in one of a bundle's cards: where a fault is reported, and from where a reference is followed. */
export class CardLocation {
  constructor(
    readonly findings: LinkState,
    readonly home: OwningCard,
    readonly at: DocumentPath = ["spec"],
  ) {}

  get isWyrd(): boolean {
    return this.home.card.apiVersion === "wyrd/v1";
  }

  in(...keys: DocumentPath): CardLocation {
    return new CardLocation(this.findings, this.home, [...this.at, ...keys]);
  }

  createFault(rule: CardRule, message: string): CardFault {
    return { card: this.home.key, at: this.at, rule, message };
  }

  refuse(rule: CardRule, message: string): undefined {
    this.findings.faults.push(this.createFault(rule, message));
  }

  defer(rule: CardRule, subject: DeferredCheck): void {
    this.findings.deferred.push({ subject, rule, site: this });
  }

  /** Without `missing`, a card that is not there is no fault. Without `kind`, any will do. */
  open<Kind extends Card["kind"]>(
    kind: Kind | undefined,
    target: string | CardRef,
    rules: { readonly wrongKind: CardRule; readonly missing?: CardRule },
  ): OpenedCard<Kind> | undefined {
    const wrongKind = (found: string) =>
      this.refuse(rules.wrongKind, `This names a card of kind ${quote(found)}. Name one of kind ${kind}.`);
    if (kind && typeof target !== "string" && target.kind !== kind) return wrongKind(target.kind);

    const reference = typeof target === "string" ? this.#fileAt("card", target) : this.#named(target);
    const value = reference && this.#take(reference, rules.missing);
    if (!reference || value === undefined) return undefined;

    const key = toBundleKey(reference);
    const card = this.findings.parseCard(key, value);
    if (!card || (kind && card.kind !== kind)) return card && wrongKind(card.kind);

    const folder = reference.kind === "named" ? "." : posix.dirname(reference.path);
    return { card: card as CardOf<Kind>, site: new CardLocation(this.findings, { key, folder, card }) };
  }

  read(path: string, missing?: CardRule): string | undefined {
    const reference = this.#fileAt("text", path);
    const text = reference && this.#take(reference, missing);

    return typeof text === "string" ? text : undefined;
  }

  #fileAt(kind: "card" | "text", path: string): CardReference | undefined {
    if (!win32.isAbsolute(path))
      return { kind, path: posix.join(this.home.folder, path.replaceAll("\\", "/")) };

    return this.refuse("unknown_reference", `${quote(path)} is absolute. Write it relative to this card.`);
  }

  #named(ref: CardRef): CardReference {
    return { kind: "named", ref: { ...ref, space: ref.space ?? toCardRef(this.home.card).space } };
  }

  #take(reference: CardReference, missing: CardRule | undefined): Json | undefined {
    const key = toBundleKey(reference);
    const value = own(this.findings.bundle.linked, key);
    if (value !== undefined) return value;

    if (!this.findings.wanted.has(key)) this.findings.wanted.set(key, { reference, site: this });
    return missing && this.refuse(missing, describeMissing(reference));
  }
}

export function toCardRef({ kind, metadata: { name, version, space = "default", uid } }: Card): CardRef {
  return { kind, name, version, space, ...(uid !== undefined && { uid }) };
}

/** Stored bundles are read by these keys, so they can never change. */
function toBundleKey(reference: CardReference): string {
  if (reference.kind !== "named") return `${reference.kind}:${reference.path}`;

  const { kind, space, name, version, uid } = reference.ref;
  return `${kind}:${space}/${name}@${version}${uid === undefined ? "" : `#${uid}`}`;
}

function describeMissing(reference: CardReference): string {
  if (reference.kind !== "named") return `There is no file ${quote(reference.path)}. Check the path.`;

  const { kind, space, name, version } = reference.ref;
  return `No ${kind} card is ${space}/${name}@${version}. Check its space and version, or point to it by path.`;
}
