// `proviso apply`: registers card files, and uploads the files that they refer to.

import { relative } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import type { JsonObject } from "../../core/json.ts";
import type { RegisteredRef } from "../../store/service/cards.ts";
import type { AnnouncedFile } from "../evidence/limits.ts";
import { readContent } from "./files.ts";
import { type ApplicableCard, prepareCardsInOrder } from "./order.ts";

/** Where cards go: this project's store, or a server. */
export interface Destination {
  holds(file: AnnouncedFile): Promise<boolean>;
  upload(file: AnnouncedFile, bytes: Uint8Array): Promise<void>;
  /** Resolves to the card's uid. */
  register(document: JsonObject): Promise<string>;
}

export interface ApplyView {
  /** In the order of registration, so the card that the user named is last. */
  readonly cards: readonly (RegisteredRef & { readonly file: string })[];
}

/** Registers the cards at `path`, and all that they point to. Files are shown relative to `from`. */
export async function applyCards(path: string, from: string, destination: Destination): Promise<ApplyView> {
  const cards = [];

  for (const card of await prepareCardsInOrder(path)) {
    const file = relative(from, card.file);
    const uid = await send(card, destination).catch((error: unknown) => {
      if (!(error instanceof ProvisoError)) throw error;

      throw new ProvisoError(error.code, `${file}: ${error.message}`, error.problems);
    });

    cards.push({ ...card.name, uid, file });
  }

  return { cards };
}

async function send({ document, uploads }: ApplicableCard, destination: Destination): Promise<string> {
  for (const [sha256, { file, role, size }] of uploads) {
    const announced = { sha256, size_bytes: size };

    if (!(await destination.holds(announced)))
      await destination.upload(announced, await readContent(file, role));
  }

  return destination.register(document);
}
