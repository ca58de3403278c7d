import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "../support/project.ts";

export interface Key {
  file: string;
  /** Its line in a signers file. */
  line: string;
  sign(message: Uint8Array, namespace?: string): string;
}

/** A real key of `NAME@example.com`, kept outside the project. */
export function keyOf(project: Scratch, name: string, kind = ["-t", "ed25519"]): Key {
  const file = join(project.root, name);
  const keygen = (args: string[], input?: Uint8Array) =>
    execFileSync("ssh-keygen", ["-q", ...args], { env: project.env, input, stdio: "pipe" }).toString();
  keygen([...kind, "-N", "", "-C", "", "-f", file]);

  return {
    file,
    line: `${name}@example.com ${readFileSync(`${file}.pub`, "utf8").trim()}`,
    sign: (message, namespace = "proviso") => keygen(["-Y", "sign", "-n", namespace, "-f", file], message),
  };
}
