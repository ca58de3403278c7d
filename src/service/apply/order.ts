// Orders cards so that each is registered after those that it refers to, and replaces paths with references.

import { hash } from "node:crypto";
import { stat } from "node:fs/promises";
import { dirname, resolve, win32 } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { CardName } from "../../store/service/cards.ts";
import { formatStoredPath, parseStoredPath } from "../../verifiers/card/stored-file.ts";
import { parseIdentity } from "../cards/envelope.ts";
import { listCardFiles, readCard, readContent } from "./files.ts";
import { type ReferenceRole, rewriteReferences } from "./references.ts";

/** A card as a server takes it, with no path left in it. */
export interface ApplicableCard {
  readonly file: string;
  readonly name: CardName;
  readonly document: JsonObject;
  /** By digest, where each file that it names is read from. */
  readonly uploads: ReadonlyMap<string, Upload>;
}

export interface Upload {
  readonly file: string;
  readonly role: "text" | "bytes";
  readonly size: number;
}

/** The cards at `path` and those that they point to, each after all that it needs. */
export async function prepareCardsInOrder(path: string): Promise<readonly ApplicableCard[]> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
  const files = isFolder ? await listCardFiles(path, { deep: true }) : [path];
  if (files.length === 0)
    throw new ProvisoError("CARD_NOT_FOUND", `There is no card in ${path}. Name another folder.`);

  const walk = new CardWalker(isFolder ? files : []);
  for (const file of files) await walk.visit(file, []);

  return [...walk.prepared.values()];
}

class CardWalker {
  readonly prepared = new Map<string, ApplicableCard>();
  readonly #names = new Map<string, Promise<CardName | undefined>>();
  readonly #folders = new Map<string, Promise<string[]>>();

  constructor(private readonly applied: readonly string[]) {}

  async visit(file: string, above: readonly string[]): Promise<CardName> {
    const done = this.prepared.get(file);
    if (done) return done.name;
    if (above.includes(file))
      throw invalid(`These cards point to each other: ${[...above, file].join(" > ")}.`);

    const card = await readCard(file);
    const name = readCardName(card, file);
    const uploads = new Map<string, Upload>();

    const document = await rewriteReferences(card, async (role, target) => {
      if (typeof target !== "string") {
        const named = isObject(target) && (await this.#fileNamed({ space: name.space, ...target }, file));
        if (named) await this.visit(named, [...above, file]);

        return target;
      }
      if (parseStoredPath(target)) return target;
      if (win32.isAbsolute(target))
        throw invalid(`${file} names ${target}, which is absolute. Make it relative.`);

      const found = resolve(dirname(file), target.replaceAll("\\", "/"));
      const taken = resolveRole(role, target);
      if (taken === "card") return { ...(await this.visit(found, [...above, file])) };

      const bytes = await readContent(found, taken);
      const sha256 = hash("sha256", bytes, "hex");
      uploads.set(sha256, { file: found, role: taken, size: bytes.length });

      return formatStoredPath({ sha256, name: target });
    });

    this.prepared.set(file, { file, name, document, uploads });
    return name;
  }

  /**
   * Looks for the card beside `from` and among those being applied. If it is in neither, it may be registered
   * already.
   */
  async #fileNamed(ref: Readonly<Record<string, unknown>>, from: string): Promise<string | undefined> {
    if (typeof ref.version !== "string") return undefined;

    const folder = dirname(from);
    if (!this.#folders.has(folder)) this.#folders.set(folder, listCardFiles(folder, { deep: false }));

    for (const file of [...((await this.#folders.get(folder)) ?? []), ...this.applied]) {
      const name = await this.#nameIn(file);
      if (name && Object.entries(name).every(([key, value]) => ref[key] === value)) return file;
    }

    return undefined;
  }

  /** An invalid card is skipped here, since nothing may need it. */
  #nameIn(file: string): Promise<CardName | undefined> {
    const name =
      this.#names.get(file) ??
      readCard(file)
        .then((card) => readCardName(card, file))
        .catch(() => undefined);
    this.#names.set(file, name);

    return name;
  }
}

function resolveRole(role: ReferenceRole, path: string): Exclude<ReferenceRole, "baseline"> {
  if (role !== "baseline") return role;

  return /\.(ya?ml|json)$/i.test(path) ? "card" : "text";
}

function readCardName(card: Json, file: string): CardName {
  const { kind, name, version, space } = parseIdentity(card, file);

  return { kind, name, version, space };
}

function invalid(message: string): ProvisoError {
  return new ProvisoError("CARD_INVALID", message);
}
