// Loads cards from disk. A card is a YAML or JSON file that describes a Verifier or one of its parts.

import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Digest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { isObject } from "../../core/json.ts";
import { limits } from "../../workflow/limits.ts";
import { type ParsedYaml, readYaml } from "../../workflow/yaml-source.ts";
import type { CardRef } from "../result.ts";
import { bundleCard, bundleVerifier } from "./bundle.ts";
import { FolderResolver, readText } from "./folder.ts";
import { createCardError } from "./problem.ts";
import { copyCardObject } from "./source.ts";
import type { Bundle, Verifier } from "./verifier.ts";

export interface LoadedCard {
  readonly bundle: Bundle;
  readonly verifier: Verifier;
  /** The absolute path of every file in the bundle, starting with the card itself. */
  readonly files: readonly string[];
}

/** Loads a Verifier and everything that it refers to. Throws `CARD_NOT_FOUND` or `CARD_INVALID`. */
export async function loadCard(path: string): Promise<LoadedCard> {
  const { root, folder } = await open(path);

  return { ...(await bundleVerifier(path, root, folder)), files: [...folder.files] };
}

/** Like `loadCard`, for a card object that a program built. Its references are relative to `dir`. */
export async function adoptCard(card: object, dir: string): Promise<LoadedCard> {
  const folder = new FolderResolver(dir);

  return { ...(await bundleVerifier("The card", copyCardObject(card), folder)), files: [...folder.files] };
}

/** Validates a card of any kind. */
export async function checkCard(path: string): Promise<{ kind: string; ref: CardRef; digest: Digest }> {
  const { root, folder } = await open(path);
  const { ref, digest } = await bundleCard(path, root, folder);

  return { kind: ref.kind, ref, digest };
}

/** Whether a file is a card, which is to say that its top level has `apiVersion`. */
export async function isCardFile(path: string): Promise<boolean> {
  const text = await readText(path, limits.bytes);
  if (!text || "fault" in text || !text.value.includes("apiVersion")) return false;

  // A card with a syntax error must still be recognized, so that the error is reported as a card's.
  const source = readYaml(text.value, path);
  if ("problems" in source) return /^(apiVersion|[{ \t]*"apiVersion") *:/m.test(text.value);

  return isObject(source.value) && "apiVersion" in source.value;
}

async function open(path: string): Promise<{ root: ParsedYaml; folder: FolderResolver }> {
  const file = resolve(path);
  const stats = await stat(file).catch(() => undefined);
  const folder = new FolderResolver(dirname(file));

  const root = stats?.isFile() ? await folder.cardAt(file) : undefined;
  if (!root)
    throw new ProvisoError("CARD_NOT_FOUND", `There is no card at ${path}. Name a YAML or JSON file.`);
  if ("value" in root) return { root: root.value, folder };

  throw createCardError(path, [{ message: root.fault, file, line: 1, column: 1, rule: "shape", path: "" }]);
}
