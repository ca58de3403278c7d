import { join } from "node:path";
import pLimit from "p-limit";
import { type Digest, digestOfJson } from "../../core/digest.ts";
import { readEntry, writeEntry } from "../../documents/disk-cache.ts";
import type { Missing } from "../../gates/subject-set.ts";
import type { FileEntry } from "../../subjects/files.ts";
import { isPauseDue, pause } from "../../subjects/pace.ts";
import { isOutside } from "../../subjects/sensitive.ts";
import { workingTree } from "../../subjects/working-tree.ts";
import { tokenCostOf } from "../protocol/cost.ts";
import type { ReadSource, Source } from "./source.ts";
import { termsOf } from "./terms.ts";

/** Raise this whenever the same bytes could give other passages or terms. */
const revision = 3;

/** The index holds no text to serve: frames are always cut from the file itself. */
export interface IndexedFile {
  readonly digest: Digest;
  /** For each passage: its terms, with a space before each, how many they are, and its cost in tokens. */
  readonly passages: readonly (readonly [terms: string, length: number, cost: number])[];
}

export interface Snapshot {
  readonly files: ReadonlyMap<string, IndexedFile>;
  readonly missing: readonly Missing[];
}

export interface SearchIndex {
  /** Looks at the files, and reads those that are new or changed. */
  refresh(): Promise<Snapshot>;
}

export function searchIndex(
  root: string,
  entries: readonly FileEntry[],
  read: ReadSource,
  cacheFolder: string | undefined,
): SearchIndex {
  const tree = workingTree(root);
  const folder = cacheFolder === undefined ? undefined : join(cacheFolder, "index");
  const key = digestOfJson([revision, root, entries]);
  let known: ReadonlyMap<string, IndexedFile> | undefined;
  let unsaved = 0;
  const oneAtATime = pLimit(1);

  async function update(): Promise<Snapshot> {
    const listing = await tree.look().expand(entries);
    const before = known ?? (await load(folder, key));
    const files = new Map<string, IndexedFile>();

    for (const [path, { digest }] of listing.files) {
      const old = before.get(path);
      const file = old?.digest === digest ? old : indexed(path, await read(path));

      if (file) files.set(path, file);
      if (file && file !== old) unsaved++;
      if (file !== old && isPauseDue()) await pause();
    }

    known = files;
    tree.close();

    // Reading a few files again costs less than writing the whole index.
    if (folder && unsaved * 100 > files.size) {
      unsaved = 0;
      await save(folder, key, files).catch(() => undefined);
    }

    return { files, missing: listing.missing };
  }

  return { refresh: () => oneAtATime(update) };
}

function indexed(path: string, source: Source | undefined): IndexedFile | undefined {
  if (!source) return undefined;

  const name = termsOf(path.replace(/^.*\/|\.\w+$/g, ""));
  const passages = (source.outline?.passages ?? []).map(({ text, trail }) => {
    const terms = ["", ...name, ...termsOf([...trail, text].join("\n"))];

    return [terms.join(" "), terms.length - 1, tokenCostOf(text)] as const;
  });

  return { digest: source.digest, passages };
}

async function load(folder: string | undefined, key: string): Promise<ReadonlyMap<string, IndexedFile>> {
  const text = folder && (await readEntry(folder, key));

  return new Map(text ? (JSON.parse(text) as [string, IndexedFile][]) : []);
}

async function save(folder: string, key: string, files: ReadonlyMap<string, IndexedFile>): Promise<void> {
  await writeEntry(folder, key, JSON.stringify([...files].filter(([path]) => !isOutside(path))));
}
