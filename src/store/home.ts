// A project's `.proviso` folder: ignored by git, and private to its owner.

import { chmodSync, lstatSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureDurableFolder, ifPossible, privateFile, privateFolder } from "./files.ts";

export function ensureHome(home: string): void {
  const ignore = join(home, ".gitignore");
  if (statSync(ignore, { throwIfNoEntry: false })?.size) return;

  ensureDurableFolder(home);
  writeFileSync(ignore, "*\n", privateFile);
}

/** Removes all access for other accounts. The folder itself comes last, so an interrupted pass is repeated. */
export function makePrivate(home: string): void {
  if ((statSync(home).mode & 0o077) === 0) return;

  // Approved copies keep their modes, which ship with them.
  for (const name of readdirSync(home)) restrict(join(home, name), { deep: name !== "approved" });
  chmodSync(home, privateFolder.mode);
}

/** Another process may remove a file meanwhile, and a container may have left one that is not ours. */
function restrict(path: string, { deep }: { readonly deep: boolean }): void {
  ifPossible(() => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return;

    if (deep && stats.isDirectory())
      for (const name of readdirSync(path)) restrict(join(path, name), { deep });
    chmodSync(path, stats.mode & 0o700);
  });
}
