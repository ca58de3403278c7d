import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../core/digest.ts";

// An entry is a checksum, a line break and the text. The checksum covers the key too, so that neither
// damage nor a renamed file is ever believed. Any failure is only a miss.

export async function readEntry(folder: string, key: string): Promise<string | undefined> {
  const entry = await readFile(pathOf(folder, key), "utf8").catch(() => "");
  const text = entry.slice(entry.indexOf("\n") + 1);

  return entry.startsWith(headOf(key, text)) ? text : undefined;
}

export async function writeEntry(folder: string, key: string, text: string): Promise<void> {
  const draft = join(folder, `${randomUUID()}.tmp`);

  try {
    await mkdir(folder, { recursive: true });
    await writeFile(draft, headOf(key, text) + text, { mode: 0o600 });
    await rename(draft, pathOf(folder, key));
  } catch {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

function pathOf(folder: string, key: string): string {
  return join(folder, digestOf(key).slice("sha256:".length));
}

function headOf(key: string, text: string): string {
  return `${digestOf(`${key}\n${text}`)}\n`;
}
