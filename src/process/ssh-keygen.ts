// Signs a message with the user's SSH key, by running `ssh-keygen`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";
import type { Environment } from "../core/actor.ts";
import { errorMessage, ProvisoError } from "../core/error.ts";

export interface SshSigning {
  /** A private key's file, or the public one of a key that an SSH agent holds. */
  readonly key: string;
  readonly message: Uint8Array;
  readonly namespace: string;
  readonly env: Environment;
}

/** Returns an armored signature. Only `ssh-keygen` sees the key and its passphrase. */
export async function signWithSsh(signing: SshSigning): Promise<string> {
  // The message goes in a file, since ssh-keygen may read a passphrase from standard input.
  const folder = await mkdtemp(join(tmpdir(), "proviso-sign-"));
  const file = join(folder, "message");

  try {
    await writeFile(file, signing.message);
    await signFile(file, signing);

    return await readFile(`${file}.sig`, "utf8");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function signFile(file: string, { key, namespace, env }: SshSigning): Promise<void> {
  // On a terminal it asks for a passphrase or a touch there.
  const child = spawn("ssh-keygen", ["-q", "-Y", "sign", "-n", namespace, "-f", key, file], {
    env,
    stdio: [isatty(0) ? "inherit" : "ignore", "ignore", isatty(2) ? "inherit" : "pipe"],
  });

  let said = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    said += text;
  });

  const [code] = await once(child, "close").catch((error: unknown) => {
    throw new ProvisoError(
      "SIGNING_FAILED",
      `ssh-keygen could not be started (${errorMessage(error)}). Install OpenSSH 8.2 or later.`,
    );
  });
  if (code === 0) return;

  throw new ProvisoError(
    "SIGNING_FAILED",
    `ssh-keygen could not sign with ${key}${said.trim() && ` (${said.trim()})`}. ` +
      "Name a private key, or the .pub file of a key in your SSH agent.",
  );
}
