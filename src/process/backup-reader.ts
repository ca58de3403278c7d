// Keeps a command alive if proviso dies. A command is killed by SIGPIPE once nobody reads its output, so an
// idle `sh` also holds its pipes. If proviso dies, that shell starts a small program to read them.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { ProcessIdentity } from "./record.ts";
import { processTable } from "./table.ts";

/** Where output goes once proviso is dead, and what must be masked in it. */
export interface OrphanLog {
  readonly path: string;
  readonly secrets: readonly string[];
}

/** The pipes are the descriptors from 3 on. The first two are output, and any other is only emptied. */
export interface BackupReaderJob {
  readonly pipes: number;
  readonly log: OrphanLog | undefined;
}

/** The idle shell. Release it once the command has ended. */
export interface BackupReader {
  readonly leader: ProcessIdentity;
  release(): void;
}

/** The second `read` returns only when proviso has died. The job holds secrets, so it stays in pipes and memory. */
const script = 'read -r job; read -r _; printf %s "$job" | "$@"';

/** `undefined` if it cannot start, which is no reason to refuse the command. */
export function startBackupReader(
  pipes: readonly Readable[],
  log: OrphanLog | undefined,
): BackupReader | undefined {
  const child = spawn(
    "/bin/sh",
    ["-c", script, "proviso-backup-reader", process.execPath, ...findProgramArguments()],
    {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["pipe", "ignore", "ignore", ...pipes],
    },
  );
  child.on("error", () => {}).unref();
  if (child.pid === undefined) return undefined;

  const job: BackupReaderJob = { pipes: pipes.length, log };
  const input = child.stdin as Socket;
  input.on("error", () => {}).unref();
  input.write(`${JSON.stringify(job)}\n`);

  return {
    leader: { pid: child.pid, birth: processTable.readBirth(child.pid) },
    release: () => void child.kill("SIGKILL"),
  };
}

function findProgramArguments(): string[] {
  if (!import.meta.url.endsWith(".ts"))
    return [fileURLToPath(new URL("./backup-reader.js", import.meta.url))];

  const loader = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
  return ["--import", loader, fileURLToPath(new URL("./backup-reader-main.ts", import.meta.url))];
}
