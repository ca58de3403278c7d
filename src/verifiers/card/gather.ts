// Collects a card and everything that it refers to into one bundle, and validates it.

import { type Digest, digestOfJson } from "../../core/digest.ts";
import { messageOf } from "../../core/error.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Got } from "../../core/result.ts";
import { limits } from "../../workflow/limits.ts";
import type { Source } from "../../workflow/yaml-source.ts";
import { compileSchema } from "../json-schema.ts";
import { operatorFault } from "../operators/schema.ts";
import type { CardRef } from "../result.ts";
import { notAVerifier, type Survey, survey } from "./link.ts";
import type { Deferred, Findings, Reference } from "./linking/site.ts";
import { type CardFault, invalidCard, problemOf } from "./problem.ts";
import type { Bundle, Verifier } from "./verifier.ts";

/**
 * Fetches what a card refers to, from a folder or a registry. Each method returns `undefined` for something
 * that does not exist. Paths use `/` and are relative to the root card.
 */
export interface Resolver {
  cardAt(path: string): Promise<Got<Source> | undefined>;
  /** `ref.space` is always set. */
  cardNamed(ref: CardRef): Promise<Got<Source> | undefined>;
  textAt(path: string): Promise<Got<string> | undefined>;
}

export interface Gathered {
  readonly bundle: Bundle;
  readonly ref: CardRef;
  readonly digest: Digest;
  readonly verifier: Verifier | undefined;
}

export const mostReferences = 1000;

/**
 * Bundles a card of any kind with everything that it refers to, and applies every load-time rule. Throws
 * `CARD_INVALID`.
 */
export async function gatherCard(subject: string, root: Source, resolver: Resolver): Promise<Gathered> {
  const gathering = new Gathering(subject, root, resolver);
  const { findings, ref, verifier } = await gathering.complete();

  const faults = [...findings.faults, ...(await deferredFaults(findings))];
  if (!ref || faults.length > 0) throw gathering.refusal(faults);

  const { bundle } = findings;
  const digest = digestOfJson(bundle);

  return { bundle, ref, digest, verifier: verifier && { ...verifier, digest } };
}

export async function gatherVerifier(
  subject: string,
  root: Source,
  resolver: Resolver,
): Promise<{ readonly bundle: Bundle; readonly verifier: Verifier }> {
  const { bundle, ref, verifier } = await gatherCard(subject, root, resolver);
  if (verifier) return { bundle, verifier };

  const fault = notAVerifier(ref);
  throw invalidCard(subject, [problemOf(fault, root.locate(fault))]);
}

class Gathering {
  readonly #linked: Record<string, Json> = {};
  readonly #sources = new Map<string, Source>();
  readonly #sought = new Set<string>();

  constructor(
    private readonly subject: string,
    private readonly root: Source,
    private readonly resolver: Resolver,
  ) {}

  /**
   * Links the bundle repeatedly, each time fetching what was found missing. No chain of references is
   * longer than three.
   */
  async complete(): Promise<Survey> {
    const surveyed = survey({ card: this.root.value as JsonObject, linked: this.#linked });
    const fresh = [...surveyed.findings.wanted].filter(([key]) => !this.#sought.has(key));

    const [, extra] = fresh[mostReferences - this.#sought.size] ?? [];
    if (extra)
      throw this.refusal([
        extra.site.faultOf("unknown_reference", "The card points to over 1,000 files. Split it."),
      ]);

    for (const [key, { reference, site }] of fresh) {
      this.#sought.add(key);
      const fault = await this.#fetch(key, reference);

      if (fault) throw this.refusal([site.faultOf("unknown_reference", fault)]);
    }

    return fresh.length > 0 ? this.complete() : surveyed;
  }

  refusal(faults: readonly CardFault[]): Error {
    const locate = (fault: CardFault) => (this.#sources.get(fault.card) ?? this.root).locate(fault);

    return invalidCard(
      this.subject,
      faults.slice(0, limits.problems + 1).map((fault) => problemOf(fault, locate(fault))),
    );
  }

  async #fetch(key: string, reference: Reference): Promise<string | undefined> {
    const got = await (reference.kind === "named"
      ? this.resolver.cardNamed(reference.ref)
      : this.resolver[reference.kind === "card" ? "cardAt" : "textAt"](reference.path));
    if (!got || "fault" in got) return got?.fault;

    if (typeof got.value !== "string") this.#sources.set(key, got.value);
    this.#linked[key] = typeof got.value === "string" ? got.value : got.value.value;

    return undefined;
  }
}

async function deferredFaults({ deferred }: Findings): Promise<CardFault[]> {
  const faults: CardFault[] = [];

  for (const { subject, rule, site } of deferred) {
    const fault = await faultOf(subject);
    const [what] = Object.keys(subject);

    if (fault)
      faults.push(
        site.faultOf(rule, `The ${what} cannot be used: ${fault.slice(0, 300).replace(/\p{C}/gu, " ")}.`),
      );
  }

  return faults;
}

async function faultOf(subject: Deferred): Promise<string | undefined> {
  if ("operator" in subject) return operatorFault(subject.operator);
  if ("schedule" in subject) return (await import("../drift/schedule.ts")).scheduleFault(subject.schedule);
  if ("selector" in subject) return (await import("../trace/select.ts")).selectorFault(subject.selector);

  return compileSchema(subject.schema).then(() => undefined, messageOf);
}
