import type { Reader, Writer } from "./tables.ts";

/** JSON. Only a shared store keeps the servers' settings. */
export async function storedSettings(reader: Reader): Promise<string | undefined> {
  return (await reader.all<{ document: string }>("SELECT document FROM settings WHERE id = 1"))[0]?.document;
}

export async function storeSettings(writer: Writer, document: string): Promise<void> {
  await writer.run(
    "INSERT INTO settings (id, document) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET document = excluded.document",
    [document],
  );
}
