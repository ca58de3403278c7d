// Pointers from blob names to keys in the bucket.

import { randomBytes } from "node:crypto";
import { pointerSuffix, readRecord } from "../reserved-blobs.ts";
import type { Blob, Blobs } from "../store.ts";

/**
 * Where a blob's content is. The pointer is itself a blob in the database, so the database settles every race. A key
 * is never reused once its pointer is gone, so an old object without a pointer is safe to delete.
 */
export interface Pointer {
  readonly key: string;
  readonly size: number;
}

export function pointerName(name: string): string {
  return name + pointerSuffix;
}

export function readPointer(inner: Blobs, name: string): Promise<Pointer | undefined> {
  return readRecord(inner, pointerName(name));
}

export function pointerBlob(name: string, pointer: Pointer): Blob {
  const bytes = Buffer.from(JSON.stringify(pointer));

  return { digest: pointerName(name), size: bytes.length, bytes };
}

export function createKey(folder: string, name: string): string {
  const path = name.split(":").map(encodeURIComponent).join("/");

  return `${folder}${path}.${Date.now()}-${randomBytes(8).toString("hex")}`;
}

/** When `createKey` made it. */
export function parseKeyTime(key: string): number {
  return Number(/\.(\d+)-\w+$/.exec(key)?.[1]);
}

/** `undefined` for a key that `createKey` did not make. */
export function parseKeyName(folder: string, key: string): string | undefined {
  const ours = /^((?:sha256|kept\/evidence\/[0-9a-f]{64})\/[0-9a-f]{64})\.\d+-[0-9a-f]{16}$/;

  return ours.exec(key.slice(folder.length))?.[1]?.replaceAll("/", ":");
}
