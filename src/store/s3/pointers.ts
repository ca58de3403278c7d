import { randomBytes } from "node:crypto";
import { noteIn, pointerEnding } from "../names.ts";
import type { Blob, Blobs } from "../store.ts";

/**
 * The database's note of where a blob's content is. It is committed, renewed and swept as a blob of its own,
 * so the database settles every race. A key is never used again once its pointer is gone, and so
 * an old object that no pointer names can be deleted at leisure.
 */
export interface Pointer {
  readonly key: string;
  readonly size: number;
}

export function pointerName(name: string): string {
  return name + pointerEnding;
}

export function pointerOf(inner: Blobs, name: string): Promise<Pointer | undefined> {
  return noteIn(inner, pointerName(name));
}

export function pointerBlob(name: string, pointer: Pointer): Blob {
  const bytes = Buffer.from(JSON.stringify(pointer));

  return { digest: pointerName(name), size: bytes.length, bytes };
}

export function newKey(folder: string, name: string): string {
  const path = name.split(":").map(encodeURIComponent).join("/");

  return `${folder}${path}.${Date.now()}-${randomBytes(8).toString("hex")}`;
}

/** When `newKey` made it. */
export function timeOf(key: string): number {
  return Number(/\.(\d+)-\w+$/.exec(key)?.[1]);
}

/** `undefined` for a key that `newKey` did not make. */
export function nameAt(folder: string, key: string): string | undefined {
  const ours = /^((?:sha256|kept\/evidence\/[0-9a-f]{64})\/[0-9a-f]{64})\.\d+-[0-9a-f]{16}$/;

  return ours.exec(key.slice(folder.length))?.[1]?.replaceAll("/", ":");
}
