// Asks git what given `.gitattributes` files say about paths.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { runGit, splitRecords, startGit } from "./run.ts";

/**
 * For each path, the values of the attributes that are specified: `set`, `unset` or text. All paths are
 * relative to a repository's top. It asks in an empty repository, so that only `files` count, and not
 * `.git/info/attributes`, which no review shows. Empty if git fails.
 */
export async function checkAttributes(
  files: ReadonlyMap<string, Uint8Array>,
  paths: readonly string[],
  names: readonly string[],
): Promise<Map<string, Map<string, string>>> {
  const found = new Map<string, Map<string, string>>();
  const folder = mkdtempSync(join(tmpdir(), "proviso-attributes-"));

  try {
    if ("reason" in (await runGit(folder, ["init", "--quiet", "--template="]))) return found;

    for (const [name, bytes] of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), bytes);
    }

    const options = ["-c", "core.attributesFile=/dev/null"];
    const { child, ended } = startGit(folder, [...options, "check-attr", "-z", "--stdin", ...names]);
    child.stdin.end(paths.map((path) => `${path}\0`).join(""));

    const { records } = splitRecords(await buffer(child.stdout));
    if (typeof (await ended) !== "string") return found;

    for (let index = 0; index < records.length; index += 3) {
      const [path = "", name = "", value = ""] = records.slice(index, index + 3);
      if (value !== "unspecified") found.set(path, (found.get(path) ?? new Map()).set(name, value));
    }

    return found;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
