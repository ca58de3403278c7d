import { copyFileSync, existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { exportRun } from "../../src/project/queries/export.ts";
import { openWorkspace } from "../../src/project/workspace.ts";
import type { Result, Scratch } from "./project.ts";

/**
 * What `project.events()` gives, without starting a process. Nothing may be writing to the store: this reads
 * a copy, so that the next command finds the store just as the last one left it. Nor may this process
 * have opened it: closing a copied file drops every lock that SQLite holds on it here.
 */
export async function journalOf(project: Scratch): Promise<Result["json"][]> {
  const dir = mkdtempSync(join(project.root, "journal-"));
  mkdirSync(join(dir, ".proviso"));

  for (const file of [".proviso/proviso.db", ".proviso/proviso.db-wal"]) {
    if (existsSync(project.path(file))) copyFileSync(project.path(file), join(dir, file));
  }

  const workspace = openWorkspace({ dir, env: project.env });
  const { lines } = await exportRun(workspace).finally(() => workspace.close());

  return Array.from(lines, (line) => JSON.parse(line));
}
