// Parses SSH public keys from their wire format into Node's key objects.

import { createPublicKey, hash, type JsonWebKey, type KeyObject } from "node:crypto";
import { WireReader } from "./wire.ts";

export interface Curve {
  readonly name: string;
  readonly jwk: string;
  /** The bytes in one coordinate. */
  readonly size: number;
  readonly hash: string;
}

export interface SshKey {
  readonly type: string;
  readonly object: KeyObject;
  /** Set for an ECDSA key. */
  readonly curve: Curve | undefined;
  /** Set for a hardware key, which includes it in what it signs. */
  readonly application: Buffer | undefined;
}

const p256: Curve = { name: "nistp256", jwk: "P-256", size: 32, hash: "sha256" };

const curves = new Map<string, Curve>([
  ["ecdsa-sha2-nistp256", p256],
  ["ecdsa-sha2-nistp384", { name: "nistp384", jwk: "P-384", size: 48, hash: "sha384" }],
  ["ecdsa-sha2-nistp521", { name: "nistp521", jwk: "P-521", size: 66, hash: "sha512" }],
  ["sk-ecdsa-sha2-nistp256@openssh.com", p256],
]);

export const keyTypes = ["ssh-ed25519", "sk-ssh-ed25519@openssh.com", "ssh-rsa", ...curves.keys()];

/** The smallest RSA key that OpenSSH accepts. */
const minRsaBits = 1024;

/** Returns `undefined` unless the bytes are a valid public key of one of `keyTypes`. */
export function parseKey(bytes: Uint8Array): SshKey | undefined {
  try {
    const wire = new WireReader(bytes);
    const type = wire.text();
    if (!keyTypes.includes(type)) return undefined;

    const curve = curves.get(type);
    const object = createPublicKey({
      format: "jwk",
      key: curve ? readCurvePoint(curve, wire) : readJwk(type, wire),
    });
    const application = type.startsWith("sk-") ? wire.bytes() : undefined;
    wire.end();

    const weak = type === "ssh-rsa" && (object.asymmetricKeyDetails?.modulusLength ?? 0) < minRsaBits;

    return weak ? undefined : { type, object, curve, application };
  } catch {
    return undefined;
  }
}

export function parsePublicKey(wire: Uint8Array): KeyObject | undefined {
  return parseKey(wire)?.object;
}

/** The key's fingerprint, as `ssh-keygen -l` prints it. */
export function computeFingerprint(wire: Uint8Array): string {
  return `SHA256:${hash("sha256", wire, "base64").replace(/=+$/, "")}`;
}

function readJwk(type: string, wire: WireReader): JsonWebKey {
  return type === "ssh-rsa"
    ? { kty: "RSA", e: wire.integer().toString("base64url"), n: wire.integer().toString("base64url") }
    : { kty: "OKP", crv: "Ed25519", x: wire.bytes().toString("base64url") };
}

function readCurvePoint({ name, jwk, size }: Curve, wire: WireReader): JsonWebKey {
  const named = wire.text();
  const point = new WireReader(wire.bytes());
  if (named !== name || point.take(1)[0] !== 4) throw new RangeError("The point is malformed");

  const x = point.take(size).toString("base64url");
  const y = point.take(size).toString("base64url");
  point.end();

  return { kty: "EC", crv: jwk, x, y };
}
