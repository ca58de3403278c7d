// The settings that servers publish for workers.

import type { TableReader, TableWriter } from "./tables.ts";

/** JSON. Only a shared store keeps the servers' settings. */
export async function readStoredSettings(reader: TableReader): Promise<string | undefined> {
  return (await reader.all<{ document: string }>("SELECT document FROM settings WHERE id = 1"))[0]?.document;
}

export async function storeSettings(writer: TableWriter, document: string): Promise<void> {
  await writer.run(
    "INSERT INTO settings (id, document) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET document = excluded.document",
    [document],
  );
}
