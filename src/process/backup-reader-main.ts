// The entry point of the backup reader. After proviso has died, it reads a command's pipes and appends the
// output, with secrets masked, to the attempt's log. It exits when the pipes close.

import { appendFileSync, mkdirSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { dirname } from "node:path";
import { json } from "node:stream/consumers";
import type { BackupReaderJob } from "./backup-reader.ts";
import { maskFromMiddle } from "./mask-from-middle.ts";

const { pipes, log } = (await json(process.stdin)) as BackupReaderJob;
let descriptor: number | undefined;

function append(path: string, bytes: Uint8Array): void {
  if (bytes.length === 0) return;

  try {
    descriptor ??= openLog(path);
    appendFileSync(descriptor, bytes);
  } catch {
    // The command must run on even if the disk is full or the project is gone.
  }
}

function openLog(path: string): number {
  try {
    // Not recursive, so that a store that was deleted does not come back.
    mkdirSync(dirname(path), { mode: 0o700 });
  } catch {
    // Either it exists, or opening the file fails too.
  }

  return openSync(path, "a", 0o600);
}

for (let index = 0; index < pipes; index++) {
  const pipe = new Socket({ fd: 3 + index, readable: true, writable: false }).on("error", () => {});

  if (log && index < 2) {
    const mask = maskFromMiddle(log.secrets);
    pipe.on("data", (bytes: Buffer) => append(log.path, mask.push(bytes)));
    pipe.on("close", () => append(log.path, mask.end()));
  } else {
    pipe.resume();
  }
}
