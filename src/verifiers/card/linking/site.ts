import { posix, win32 } from "node:path";
import { type Json, own } from "../../../core/json.ts";
import type { Place } from "../../../workflow/document.ts";
import { limits } from "../../../workflow/limits.ts";
import { quote } from "../../../workflow/nearest.ts";
import type { Schedule } from "../../drift/schedule.ts";
import type { Operator } from "../../operators/schema.ts";
import type { CardRef } from "../../result.ts";
import type { CardFault, Rule } from "../problem.ts";
import type { Card, CardOf } from "../schema/card.ts";
import { shapeOf } from "../shape.ts";
import type { Bundle } from "../verifier.ts";

/** What a card points to. A path is relative to the folder of the bundle's own card. */
export type Reference =
  | { readonly kind: "card" | "text"; readonly path: string }
  | { readonly kind: "named"; readonly ref: CardRef };

/** What can be checked only by a library that is loaded on demand. */
export type Deferred =
  | { readonly operator: Operator }
  | { readonly selector: string }
  | { readonly schema: Json }
  | { readonly schedule: Schedule };

/** What one pass over a bundle learns. */
export class Findings {
  readonly faults: CardFault[] = [];
  /** By key, what is pointed to but not in the bundle, and the first place that points to it. */
  readonly wanted = new Map<string, { readonly reference: Reference; readonly site: Site }>();
  readonly deferred: { readonly subject: Deferred; readonly rule: Rule; readonly site: Site }[] = [];
  readonly #cards = new Map<string, Card | undefined>();

  constructor(readonly bundle: Bundle) {}

  /** No more can be reported. Each hint compares a name with all others, so looking on would be quadratic. */
  get isFull(): boolean {
    return this.faults.length > limits.problems;
  }

  cardOf(key: string, value: Json): Card | undefined {
    if (this.#cards.has(key)) return this.#cards.get(key);

    const shape = shapeOf(value);
    for (const fault of "faults" in shape ? shape.faults : [])
      this.faults.push({ ...fault, card: key, rule: "shape" });

    this.#cards.set(key, "card" in shape ? shape.card : undefined);
    return this.#cards.get(key);
  }
}

interface Home {
  readonly key: string;
  readonly folder: string;
  readonly card: Card;
}

export interface Opened<Kind extends Card["kind"]> {
  readonly card: CardOf<Kind>;
  /** Of its `spec`. */
  readonly site: Site;
}

/** A place in one of a bundle's cards: where a fault is reported, and from where a reference is followed. */
export class Site {
  constructor(
    readonly findings: Findings,
    readonly home: Home,
    readonly at: Place = ["spec"],
  ) {}

  get isWyrd(): boolean {
    return this.home.card.apiVersion === "wyrd/v1";
  }

  in(...keys: Place): Site {
    return new Site(this.findings, this.home, [...this.at, ...keys]);
  }

  faultOf(rule: Rule, message: string): CardFault {
    return { card: this.home.key, at: this.at, rule, message };
  }

  refuse(rule: Rule, message: string): undefined {
    this.findings.faults.push(this.faultOf(rule, message));
  }

  defer(rule: Rule, subject: Deferred): void {
    this.findings.deferred.push({ subject, rule, site: this });
  }

  /** Without `missing`, a card that is not there is no fault. Without `kind`, any will do. */
  open<Kind extends Card["kind"]>(
    kind: Kind | undefined,
    target: string | CardRef,
    rules: { readonly wrongKind: Rule; readonly missing?: Rule },
  ): Opened<Kind> | undefined {
    const wrongKind = (found: string) =>
      this.refuse(rules.wrongKind, `This names a card of kind ${quote(found)}. Name one of kind ${kind}.`);
    if (kind && typeof target !== "string" && target.kind !== kind) return wrongKind(target.kind);

    const reference = typeof target === "string" ? this.#fileAt("card", target) : this.#named(target);
    const value = reference && this.#take(reference, rules.missing);
    if (!reference || value === undefined) return undefined;

    const key = keyOf(reference);
    const card = this.findings.cardOf(key, value);
    if (!card || (kind && card.kind !== kind)) return card && wrongKind(card.kind);

    const folder = reference.kind === "named" ? "." : posix.dirname(reference.path);
    return { card: card as CardOf<Kind>, site: new Site(this.findings, { key, folder, card }) };
  }

  read(path: string, missing?: Rule): string | undefined {
    const reference = this.#fileAt("text", path);
    const text = reference && this.#take(reference, missing);

    return typeof text === "string" ? text : undefined;
  }

  #fileAt(kind: "card" | "text", path: string): Reference | undefined {
    if (!win32.isAbsolute(path))
      return { kind, path: posix.join(this.home.folder, path.replaceAll("\\", "/")) };

    return this.refuse("unknown_reference", `${quote(path)} is absolute. Write it relative to this card.`);
  }

  #named(ref: CardRef): Reference {
    return { kind: "named", ref: { ...ref, space: ref.space ?? refOf(this.home.card).space } };
  }

  #take(reference: Reference, missing: Rule | undefined): Json | undefined {
    const key = keyOf(reference);
    const value = own(this.findings.bundle.linked, key);
    if (value !== undefined) return value;

    if (!this.findings.wanted.has(key)) this.findings.wanted.set(key, { reference, site: this });
    return missing && this.refuse(missing, absenceOf(reference));
  }
}

export function refOf({ kind, metadata: { name, version, space = "default", uid } }: Card): CardRef {
  return { kind, name, version, space, ...(uid !== undefined && { uid }) };
}

/** Stored bundles are read by these keys, so they can never change. */
function keyOf(reference: Reference): string {
  if (reference.kind !== "named") return `${reference.kind}:${reference.path}`;

  const { kind, space, name, version, uid } = reference.ref;
  return `${kind}:${space}/${name}@${version}${uid === undefined ? "" : `#${uid}`}`;
}

function absenceOf(reference: Reference): string {
  if (reference.kind !== "named") return `There is no file ${quote(reference.path)}. Check the path.`;

  const { kind, space, name, version } = reference.ref;
  return `No ${kind} card is ${space}/${name}@${version}. Check its space and version, or point to it by path.`;
}
