import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { landing } from "./protected.ts";

/** Writes all of it or nothing. A link stays a link, and a file keeps its mode. */
export function replaceFile(path: string, bytes: Uint8Array, mode?: number): void {
  const target = landing(path);
  const draft = `${target}.${process.pid}.tmp`;
  const kept = statSync(target, { throwIfNoEntry: false })?.mode ?? mode;

  mkdirSync(dirname(target), { recursive: true });

  try {
    writeFileSync(draft, bytes, { flush: true, mode: kept });
    if (kept !== undefined) chmodSync(draft, kept);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
