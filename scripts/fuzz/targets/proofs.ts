import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { checkProof } from "../../../src/project/queries/check-proof.ts";
import { signEnvelope } from "../../../src/proofs/envelope.ts";
import { parseUnencryptedKey } from "../../../src/proofs/private-key.ts";
import { verifySshSignature } from "../../../src/signatures/signature.ts";
import { countPersons, parseSigners } from "../../../src/signatures/signers.ts";
import { altered, edited, jsonPieces } from "../inputs.ts";
import { message, type Specimen } from "../specimen.ts";
import { type Parser, type Target, target } from "../target.ts";
import { forged } from "./exports.ts";
import { repeatsKey } from "./scanners.ts";

const [begin, end] = ["-----BEGIN SSH SIGNATURE-----", "-----END SSH SIGNATURE-----"];
const signerPieces = ['"', ",", " ", "\n", "#", "a", "*", "!", 'namespaces="', 'valid-after="20200101"'];

function readSigners(text: string): unknown {
  const parsed = parseSigners(text);

  return "signers" in parsed && countPersons(parsed.signers, "proviso");
}

export function proofParsers({ prover }: Specimen): Parser[] {
  const key = readFileSync(`${prover}.pub`, "utf8").trim();
  const armor = [begin, end, "-----BEGIN OPENSSH PRIVATE KEY-----", "-----END", "A", "=", "\n", "-"];

  return [
    { name: "signers files", pieces: [...signerPieces, ` ${key}\n`, `a ${key}\n`], read: readSigners },
    {
      name: "armor",
      pieces: armor,
      read: (text) => [verifySshSignature(text, message, "proviso"), parseUnencryptedKey(text)],
    },
  ];
}

export function signatureTargets({ signatures, signers }: Specimen): Target[] {
  const blobs = signatures.map((armored) =>
    Buffer.from(armored.replace(begin, "").replace(end, ""), "base64"),
  );
  const damaged = blobs.map((blob) => edited(blob.toString("latin1"), ["\0", "\x01", "\xff"]));

  return [
    target(
      "SSH signatures: hold only as ssh-keygen wrote them",
      fc.oneof(...damaged, fc.constantFrom(...blobs.map((blob) => blob.toString("latin1")))),
      (text) => {
        const blob = Buffer.from(text, "latin1");
        const verified = verifySshSignature(begin + blob.toString("base64") + end, message, "proviso");

        assert.equal(
          "key" in verified,
          blobs.some((sound) => sound.equals(blob)),
        );
      },
    ),

    target(
      "signers files: a damaged one is read or refused",
      edited(readFileSync(signers, "utf8"), signerPieces),
      readSigners,
    ),
  ];
}

export function proofTargets({ dir, signers, prover, proof, exported }: Specimen): Target[] {
  const file = join(dir, "../damaged.json");
  const payloadOf = (text: string): string =>
    Buffer.from(JSON.parse(text.trim()).payload, "base64").toString();
  const payload = payloadOf(proof);
  const statement = JSON.parse(payload);
  const signed = async (text: string): Promise<string> =>
    JSON.stringify(await signEnvelope(Buffer.from(text), prover, {}));

  async function holds(text: string): Promise<boolean> {
    writeFileSync(file, text);

    return (await checkProof(file, { signers, dir })).valid;
  }

  const repeated = (json: string): fc.Arbitrary<string> =>
    fc.constantFrom(...Object.keys(JSON.parse(json))).map((key) => `{"${key}":0,${json.slice(1)}`);

  return [
    target(
      "proofs: hold only with the payload that was signed",
      fc.oneof(fc.constant(proof), edited(proof, jsonPieces), altered(JSON.parse(proof)), repeated(proof)),
      async (text) => {
        if (!(await holds(text))) return assert.notEqual(text, proof);

        assert.equal(payloadOf(text), payload);
        assert(!repeatsKey(text), "it has a key twice, so another reader may see another payload");
      },
    ),

    target(
      "proofs: whoever signs the envelope cannot alter the statement",
      fc.oneof(altered(statement), repeated(payload)),
      async (text) => {
        if (!(await holds(await signed(text)))) return;

        assert.deepEqual(JSON.parse(text), statement);
        assert(!repeatsKey(text), "it has a key twice, so another reader may see another statement");
      },
    ),

    target(
      "proofs: a forged journal never stands in for the approver's signature",
      forged(exported),
      async (chain) => {
        const text = JSON.stringify({ ...statement, predicate: { ...statement.predicate, ...chain } });
        const signature =
          /BEGIN SSH SIGNATURE[^-]*-----([^-]+)/.exec(payload)?.[1] ?? assert.fail("Nobody signed");

        assert(!(await holds(await signed(text))) || text.includes(signature));
      },
    ),
  ];
}
