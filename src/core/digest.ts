// SHA-256 digests of bytes and of canonical JSON.

import { createHash, hash } from "node:crypto";
import { configure } from "safe-stable-stringify";
import { withDigits } from "./exact-number.ts";

/** `sha256:` and 64 lower-case hex digits. */
export type Digest = string;

/** The bytes that a claim is about: a digest for each subject key. */
export type Subjects = Readonly<Record<string, Digest>>;

export function computeDigest(bytes: string | Uint8Array): Digest {
  return `sha256:${hash("sha256", bytes, "hex")}`;
}

// RFC 8785 is JSON.stringify with members sorted by UTF-16 code units, refusing what JSON cannot hold.
const sortedJson = configure({ strict: true });

// JSON.stringify escapes a surrogate only if it stands alone.
const escapedSurrogate = /(?<!\\)(?:\\\\)*\\ud[89a-f]/;

/** RFC 8785 JSON, except that an `ExactNumber` keeps its digits. Members that are `undefined` are left out. */
export function canonicalJson(value: unknown): string {
  const text = withDigits(() => sortedJson(value));
  if (text.includes("\\ud") && escapedSurrogate.test(text)) throw new Error("Lone surrogate is not allowed");

  return text;
}

export function computeJsonDigest(value: unknown): Digest {
  return computeDigest(canonicalJson(value));
}

export interface Digester {
  update(bytes: Uint8Array): void;
  digest(): Digest;
}

/** Computes a digest incrementally. */
export function createDigester(): Digester {
  const state = createHash("sha256");

  return {
    update: (bytes) => void state.update(bytes),
    digest: () => `sha256:${state.digest("hex")}`,
  };
}
