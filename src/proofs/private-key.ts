import { createPrivateKey, type KeyObject } from "node:crypto";
import { Wire } from "../signatures/wire.ts";

export interface PlainKey {
  readonly secret: KeyObject;
  /** The public key, in SSH wire form. */
  readonly wire: Uint8Array;
}

const armor = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]+)-----END/;
const magic = "openssh-key-v1\0";

/** The key in an OpenSSH private key file, if it is Ed25519 and has no passphrase. */
export function plainEd25519Of(text: string): PlainKey | undefined {
  const file = Buffer.from(armor.exec(text)?.[1] ?? "", "base64");
  if (file.toString("latin1", 0, magic.length) !== magic) return undefined;

  try {
    const outer = new Wire(file.subarray(magic.length));
    if (outer.text() !== "none") return undefined;

    // The key derivation, its options, and the number of keys.
    outer.bytes();
    outer.bytes();
    outer.uint32();
    const wire = outer.bytes();

    // Two check words come first.
    const inner = new Wire(outer.bytes().subarray(8));
    if (inner.text() !== "ssh-ed25519") return undefined;

    const x = inner.bytes().toString("base64url");
    const d = inner.bytes().toString("base64url", 0, 32);

    return { wire, secret: createPrivateKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x, d } }) };
  } catch {
    // ssh-keygen says what is wrong with it.
    return undefined;
  }
}
