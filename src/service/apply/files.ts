import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { readText } from "../../verifiers/card/folder.ts";
import { isCardFile } from "../../verifiers/card/load.ts";
import { sourceOfText } from "../../verifiers/card/source.ts";
import { whyUnreadable } from "../../verifiers/given.ts";
import { limits } from "../../workflow/limits.ts";
import { largestFile } from "../evidence/limits.ts";

/** The cards in a folder and below it. Other files, hidden folders and installed packages are passed over. */
export async function cardFilesIn(folder: string, { deep }: { readonly deep: boolean }): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files: string[] = [];

  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);

    if (entry.isDirectory()) {
      if (deep && !/^(\.|node_modules$)/.test(entry.name)) files.push(...(await cardFilesIn(path, { deep })));
    } else if (/\.(ya?ml|json)$/i.test(entry.name) && (await isCardFile(path))) {
      files.push(path);
    }
  }

  return files;
}

export async function readCard(file: string): Promise<JsonObject> {
  const { value } = sourceOfText(await textIn(file, limits.bytes), file);
  if (isObject(value)) return value as JsonObject;

  throw new ProvisoError(
    "CARD_INVALID",
    `${file} is no card: it has no apiVersion, kind, metadata and spec.`,
  );
}

/** Code and baselines are taken as text, so that line ends do not make another version of a card. */
export async function contentOf(file: string, role: "text" | "bytes"): Promise<Uint8Array> {
  if (role === "text") return Buffer.from(await textIn(file, largestFile));

  const unreadable = (error: unknown) => Promise.reject(missing(`${file} ${whyUnreadable(error)}.`));
  const stats = await stat(file).catch(unreadable);
  if (!stats.isFile()) throw missing(`${file} is no file. Name one.`);
  if (stats.size > largestFile)
    throw new ProvisoError("EVIDENCE_TOO_LARGE", `${file} is over 20 MiB. Make it smaller.`);

  return readFile(file).catch(unreadable);
}

async function textIn(file: string, mostBytes: number): Promise<string> {
  const text = await readText(file, mostBytes);
  if (!text) throw missing(`${file} does not exist. Check the path.`);
  if ("fault" in text) throw new ProvisoError("CARD_INVALID", text.fault);

  return text.value;
}

function missing(message: string): ProvisoError {
  return new ProvisoError("CARD_NOT_FOUND", message);
}
