// The file system calls behind the working tree. Most report a failure as a fault, and do not throw.

import { isUtf8 } from "node:buffer";
import { constants, lstatSync, promises, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { ProvisoError, systemCodeOf } from "../core/error.ts";
import type { DigestCache } from "./digest-cache.ts";
import { readWithoutWaiting } from "./hash-file.ts";
import {
  absent,
  type Child,
  type Fault,
  folder,
  irregular,
  misnamed,
  type Node,
  unreadable,
} from "./tree.ts";

const quietly = { throwIfNoEntry: false };

export function realRoot(dir: string): string {
  try {
    return realpathSync.native(dir);
  } catch {
    // The folder is absent or unreadable, which each entry of `binds` will report.
    return resolve(dir);
  }
}

/** As in git, only the owner's permission counts. */
export function isExecutable(mode: number): boolean {
  return (mode & constants.S_IXUSR) !== 0;
}

export function nodeOnDisk(path: string, cache?: DigestCache): Node {
  try {
    const stats = lstatSync(path, quietly);

    if (!stats) return absent;
    if (stats.isFile())
      return { kind: "file", executable: isExecutable(stats.mode), known: cache?.get(path, stats) };
    if (stats.isDirectory()) return folder;

    return stats.isSymbolicLink() ? { kind: "link", target: readlinkSync(path) } : irregular;
  } catch (error) {
    return systemCodeOf(error) === "ENOTDIR" ? absent : unreadable(error);
  }
}

export function listOnDisk(path: string): readonly Child[] | Fault {
  try {
    const children = readdirSync(path, { withFileTypes: true });
    if (!children.some(({ name }) => name.includes("\uFFFD"))) return children;

    return readdirSync(path, { withFileTypes: true, encoding: "buffer" }).map((child) => ({
      name: child.name.toString(),
      isFile: () => child.isFile(),
      ...(isUtf8(child.name) ? {} : { fault: misnamed }),
    }));
  } catch (error) {
    return unreadable(error);
  }
}

export async function* readOnDisk(path: string): AsyncIterable<Uint8Array> {
  const refuse = ({ reason }: Fault): Error => new ProvisoError("FILE_UNREADABLE", `${path} ${reason}.`);
  const file = await promises
    .open(path, readWithoutWaiting)
    .catch((error) => Promise.reject(refuse(unreadable(error))));

  try {
    if (!(await file.stat()).isFile()) throw refuse(irregular);

    yield* file.createReadStream({ autoClose: false });
  } finally {
    await file.close();
  }
}
