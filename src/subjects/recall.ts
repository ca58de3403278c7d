import { digestOfJson } from "../core/digest.ts";
import { cluesOf, stillHold, type Trail, trailed } from "./clues.ts";
import type { DigestCache, Unchanged } from "./digest-cache.ts";
import type { Expansion, FileDigest } from "./files.ts";
import { keyOfPath } from "./keys.ts";
import type { Expander } from "./look.ts";
import { everyPaced } from "./pace.ts";
import { keyOf } from "./paths.ts";
import type { Tree } from "./tree.ts";

// Fewer files are matched about as fast as they are recalled.
const fewestFiles = 1000;

/**
 * Matching many files, and comparing them one by one with a decision, costs more than asking the file
 * system about each. So a large entry's answer is kept, and given again if all that it rests on is unchanged.
 */
export function recalling(tree: Tree, openCache: () => DigestCache, unchanged: () => Unchanged): Expander {
  async function recall(question: string): Promise<Expansion | undefined> {
    const { stored } = openCache();
    const answer = stored.answers.find((one) => one.question === question);
    if (!answer) return undefined;

    // Git works while the files are looked at.
    const checks = await Promise.all([stillHold(tree, answer.clues), everyPaced(answer.rows, unchanged())]);
    if (checks.includes(false)) return undefined;

    const keyAt = (row = 0): string => keyOf(tree.root, stored.paths[row] ?? "");
    let files: ReadonlyMap<string, FileDigest> | undefined;

    return {
      get files() {
        files ??= new Map(answer.rows.map((row) => [keyAt(row), stored.fileAt(row)]));
        return files;
      },
      missing: [],
      summary: { digest: answer.digest, firstKey: keyAt(answer.rows[0]) },
    };
  }

  async function keep(question: string, trail: Trail, { files }: Expansion): Promise<void> {
    const found = new Map<string, FileDigest>();
    const others: string[] = [];

    for (const path of trail.nodes) {
      const key = keyOf(tree.root, path);
      const file = files.get(key);

      if (file && keyOfPath(key) === key && tree.node(path).kind === "file") found.set(path, file);
      else others.push(path);
    }

    // Some file is known by another name than its own, as behind a link.
    if (found.size < files.size) return;

    const clues = await cluesOf(tree, { ...trail, nodes: others });
    const digest = () =>
      digestOfJson(Object.fromEntries(Array.from(files, ([key, file]) => [key, file.digest])));

    openCache().keep({ question, clues, files: found, digest });
  }

  return async (entry, expand) => {
    const question = JSON.stringify([tree.root, entry]);
    const recalled = await recall(question);
    if (recalled) return recalled;

    const trail: Trail = { nodes: [], lists: [], scopes: [] };
    const expansion = await expand(trailed(tree, trail));
    if (expansion.missing.length === 0 && expansion.files.size >= fewestFiles)
      await keep(question, trail, expansion);

    return expansion;
  };
}
