// Real pipes for a command's output on Linux.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Pipe {
  readonly reader: Socket;
  /** The caller closes it once the child has it. */
  readonly writer: number;
}

/** Linux's flag for a descriptor that names a file without opening it. */
const O_PATH = 0o10000000;

/** Unlinked FIFOs that are not in use. Making one means starting `mkfifo`, so they are reused. */
const idle: number[] = [];
let available = process.platform === "linux";

/**
 * Node's own pipes are sockets, on which `echo > /dev/stderr` fails on Linux. Returns a FIFO instead, or
 * `undefined` on other systems and if none can be made.
 */
export function openPipe(): Pipe | undefined {
  if (available && idle.length === 0) makeFifos();
  const fifo = idle.pop();
  if (fifo === undefined) return undefined;

  const path = `/proc/self/fd/${fifo}`;
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  const reader = new Socket({ fd, readable: true, writable: false });

  // Reuse it only after EOF, or a remaining writer could leak into another command's output.
  reader.once("close", () => (reader.readableEnded ? idle.push(fifo) : closeSync(fifo)));
  return { reader, writer };
}

function makeFifos(): void {
  const paths = Array.from({ length: 4 }, () => join(tmpdir(), `proviso-${randomUUID()}`));
  available = spawnSync("mkfifo", ["-m", "600", ...paths], { env: {}, stdio: "ignore" }).status === 0;
  if (!available) return;

  for (const path of paths) {
    idle.push(openSync(path, O_PATH));
    rmSync(path);
  }
}
