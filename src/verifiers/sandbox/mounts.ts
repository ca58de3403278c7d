// Copies an agent's files into the scratch folder that sandboxed code sees, and reads back what it wrote.

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Fallible } from "../../core/result.ts";
import { limits } from "./limits.ts";

type Files = ReadonlyMap<string, Uint8Array>;

/** Writes files, keyed by paths such as `/inputs/a.txt`, below `folder`. */
export async function writeMount(folder: string, root: "inputs" | "work", files: Files): Promise<void> {
  await mkdir(join(folder, root));

  for (const [path, bytes] of files) {
    const segments = path.split(process.platform === "win32" ? /[/\\]/ : "/");
    if (!path.startsWith(`/${root}/`) || segments.includes(".."))
      throw new Error(`${JSON.stringify(path)} is not below /${root}`);

    await mkdir(dirname(join(folder, path)), { recursive: true });

    // On a case-insensitive disk, fail rather than overwrite a file whose name differs only in case.
    await writeFile(join(folder, path), bytes, { flag: "wx" });
  }
}

/** Reads the files that the code left in `/work`. */
export async function readWorkFiles(folder: string): Promise<Fallible<Files>> {
  const files = new Map<string, Uint8Array>();
  const folders = ["/work"];
  let bytes = 0;

  for (const parent of folders) {
    for (const entry of await readdir(join(folder, parent), { withFileTypes: true })) {
      const path = `${parent}/${entry.name}`;
      if (entry.isDirectory()) folders.push(path);
      if (entry.isFile()) files.set(path, await readFile(join(folder, path)));

      bytes += files.get(path)?.length ?? 0;
      if (bytes > limits.workBytes) return { fault: "/work holds more than 50 MiB" };
      if (files.size + folders.length - 1 > limits.workEntries)
        return { fault: "/work holds more than 10,000 entries" };
    }
  }

  return { value: files };
}
