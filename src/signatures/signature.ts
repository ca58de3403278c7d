// Verifies SSH signatures (OpenSSH's SSHSIG format) in process, so that checking a signed decision needs no
// `ssh-keygen` and no I/O.

import { hash, verify } from "node:crypto";
import { parseKey, type SshKey } from "./key.ts";
import { encodeFields, padWithZeros, WireReader } from "./wire.ts";

/** The signing key, or why verification failed. `untouched` means a hardware key signed without a touch. */
export type SignatureCheck =
  { readonly key: Uint8Array; readonly untouched?: true } | { readonly fault: string };

const userPresent = 0x01;
const flagsAndCounter = 5;

const magic = Buffer.from("SSHSIG");

const armor = /^-----BEGIN SSH SIGNATURE-----([A-Za-z0-9+/=\r\n]+)-----END SSH SIGNATURE-----$/;

/** Plain `ssh-rsa` signatures use SHA-1, and are not accepted. */
const rsaHashes = new Map([
  ["rsa-sha2-256", "sha256"],
  ["rsa-sha2-512", "sha512"],
]);

/** Verifies the output of `ssh-keygen -Y sign`. The caller must still decide whether to trust the key. */
export function verifySshSignature(armored: string, message: Uint8Array, namespace: string): SignatureCheck {
  try {
    return verifyBlob(
      new WireReader(Buffer.from(armor.exec(armored.trim())?.[1] ?? "", "base64")),
      message,
      namespace,
    );
  } catch {
    return { fault: "the signature is malformed" };
  }
}

function verifyBlob(wire: WireReader, message: Uint8Array, namespace: string): SignatureCheck {
  if (!wire.take(magic.length).equals(magic) || wire.uint32() !== 1) throw new RangeError("No SSH signature");

  const key = wire.bytes();
  const signedFor = wire.text();
  const reserved = wire.bytes();
  const algorithm = wire.text();
  const signature = wire.bytes();
  wire.end();

  const parsed = parseKey(key);
  if (!parsed) return { fault: "the signature's key is of an unsupported kind" };
  if (signedFor !== namespace) return { fault: `the signature is not for the namespace ${namespace}` };
  if (algorithm !== "sha256" && algorithm !== "sha512")
    return { fault: "the signature uses an unknown hash" };

  const fields = encodeFields(namespace, reserved, algorithm, hash(algorithm, message, "buffer"));

  if (!isSignedBy(parsed, Buffer.concat([magic, fields]), new WireReader(signature)))
    return { fault: "the signature does not match what it is attached to" };

  const flags = parsed.application ? signature.readUInt8(signature.length - flagsAndCounter) : userPresent;

  return flags & userPresent ? { key } : { key, untouched: true };
}

function isSignedBy({ type, object, curve, application }: SshKey, data: Buffer, wire: WireReader): boolean {
  const algorithm = wire.text();
  const signature = wire.bytes();
  // A hardware key signs its flags and its counter between two hashes.
  const signed = application
    ? Buffer.concat([sha256(application), wire.take(flagsAndCounter), sha256(data)])
    : data;
  wire.end();

  if (type === "ssh-rsa") {
    const digest = rsaHashes.get(algorithm);
    const size = Math.ceil((object.asymmetricKeyDetails?.modulusLength ?? 0) / 8);

    return digest !== undefined && verify(digest, signed, object, padWithZeros(signature, size));
  }

  if (algorithm !== type) return false;
  if (!curve) return verify(null, signed, object, signature);

  const pair = new WireReader(signature);
  const raw = Buffer.concat([
    padWithZeros(pair.integer(), curve.size),
    padWithZeros(pair.integer(), curve.size),
  ]);
  pair.end();

  return verify(curve.hash, signed, { key: object, dsaEncoding: "ieee-p1363" }, raw);
}

function sha256(bytes: Buffer): Buffer {
  return hash("sha256", bytes, "buffer");
}
