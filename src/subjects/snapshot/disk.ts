// The file system calls behind the working tree. Most report a failure as a fault, and do not throw.

import { isUtf8 } from "node:buffer";
import { constants, lstatSync, promises, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { ProvisoError, systemErrorCode } from "../../core/error.ts";
import {
  absentNode,
  type FileFault,
  type FolderEntry,
  folder,
  nonUtf8Name,
  notRegularFile,
  type TreeNode,
  unreadableFault,
} from "../../core/file-tree.ts";
import type { DigestCache } from "./digest-cache.ts";
import { nonBlockingRead } from "./hash-file.ts";

const quietly = { throwIfNoEntry: false };

export function resolveRoot(dir: string): string {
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

export function readNodeOnDisk(path: string, cache?: DigestCache): TreeNode {
  try {
    const stats = lstatSync(path, quietly);

    if (!stats) return absentNode;
    if (stats.isFile())
      return { kind: "file", executable: isExecutable(stats.mode), known: cache?.get(path, stats) };
    if (stats.isDirectory()) return folder;

    return stats.isSymbolicLink() ? { kind: "link", target: readlinkSync(path) } : notRegularFile;
  } catch (error) {
    return systemErrorCode(error) === "ENOTDIR" ? absentNode : unreadableFault(error);
  }
}

export function listOnDisk(path: string): readonly FolderEntry[] | FileFault {
  try {
    const children = readdirSync(path, { withFileTypes: true });
    if (!children.some(({ name }) => name.includes("\uFFFD"))) return children;

    return readdirSync(path, { withFileTypes: true, encoding: "buffer" }).map((child) => ({
      name: child.name.toString(),
      isFile: () => child.isFile(),
      ...(isUtf8(child.name) ? {} : { fault: nonUtf8Name }),
    }));
  } catch (error) {
    return unreadableFault(error);
  }
}

export async function* readOnDisk(path: string): AsyncIterable<Uint8Array> {
  const refuse = ({ reason }: FileFault): Error => new ProvisoError("FILE_UNREADABLE", `${path} ${reason}.`);
  const file = await promises
    .open(path, nonBlockingRead)
    .catch((error) => Promise.reject(refuse(unreadableFault(error))));

  try {
    if (!(await file.stat()).isFile()) throw refuse(notRegularFile);

    yield* file.createReadStream({ autoClose: false });
  } finally {
    await file.close();
  }
}
