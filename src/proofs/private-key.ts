import { createPrivateKey, type KeyObject } from "node:crypto";
import { WireReader } from "../signatures/wire.ts";

export interface UnencryptedKey {
  readonly secret: KeyObject;
  /** The public key in the SSH wire format. */
  readonly wire: Uint8Array;
}

const armor = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]+)-----END/;
const magic = "openssh-key-v1\0";

/**
 * Parses an OpenSSH private key file. Returns `undefined` unless the key is Ed25519 and has no passphrase.
 */
export function parseUnencryptedKey(text: string): UnencryptedKey | undefined {
  const file = Buffer.from(armor.exec(text)?.[1] ?? "", "base64");
  if (file.toString("latin1", 0, magic.length) !== magic) return undefined;

  try {
    const outer = new WireReader(file.subarray(magic.length));
    if (outer.text() !== "none") return undefined;

    // Skip the key derivation function, its options and the number of keys.
    outer.bytes();
    outer.bytes();
    outer.uint32();
    const wire = outer.bytes();

    // Skip the two 32-bit check values.
    const inner = new WireReader(outer.bytes().subarray(8));
    if (inner.text() !== "ssh-ed25519") return undefined;

    const x = inner.bytes().toString("base64url");
    const d = inner.bytes().toString("base64url", 0, 32);

    return { wire, secret: createPrivateKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x, d } }) };
  } catch {
    // The caller falls back to ssh-keygen, which reports what is wrong with the file.
    return undefined;
  }
}
