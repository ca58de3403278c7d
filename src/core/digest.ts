import { createHash, hash } from "node:crypto";
import canonicalize from "canonicalize";

/** `sha256:` and 64 lower-case hex digits. */
export type Digest = string;

/** The bytes that a claim is about: a digest for each subject key. */
export type Subjects = Readonly<Record<string, Digest>>;

export function digestOf(bytes: string | Uint8Array): Digest {
  return `sha256:${hash("sha256", bytes, "hex")}`;
}

/** RFC 8785 JSON. Members that are `undefined` are left out. */
export function canonical(value: unknown): string {
  return canonicalize(value) ?? "null";
}

export function digestOfJson(value: unknown): Digest {
  return digestOf(canonical(value));
}

export interface Digester {
  update(bytes: Uint8Array): void;
  digest(): Digest;
}

/** A digest of bytes that arrive in pieces. */
export function digester(): Digester {
  const state = createHash("sha256");

  return {
    update: (bytes) => void state.update(bytes),
    digest: () => `sha256:${state.digest("hex")}`,
  };
}
