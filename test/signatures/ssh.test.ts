import { generateKeyPairSync, hash, sign } from "node:crypto";
import { expect } from "vitest";
import { computeJsonDigest } from "../../src/core/digest.ts";
import { buildSignedMessage, verifyDecisionSigner } from "../../src/journal/signed-decisions.ts";
import { verifySshSignature } from "../../src/signatures/signature.ts";
import { countPersons, findSigner, parseSigners } from "../../src/signatures/signers.ts";
import { encodeFields } from "../../src/signatures/wire.ts";
import { test } from "../support/project.ts";
import { keyOf } from "./keys.ts";

const message = Buffer.from("these bytes");
const armor = (blob) =>
  `-----BEGIN SSH SIGNATURE-----\n${blob.toString("base64")}\n-----END SSH SIGNATURE-----\n`;

test.for(["ed25519", "rsa -b 2048", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521"])(
  "ssh-keygen's signature with %s verifies for its message and namespace alone",
  (kind, { scratch }) => {
    const key = keyOf(scratch(), "a", ["-t", ...kind.split(" ")]);
    const signature = key.sign(message);

    expect(verifySshSignature(signature, message, "proviso")).toEqual({
      key: parseSigners(key.line).signers[0].key,
    });
    expect(verifySshSignature(signature, Buffer.from("others"), "proviso")).toHaveProperty("fault");
    expect(verifySshSignature(key.sign(message, "git"), message, "proviso")).toHaveProperty("fault");

    const blob = Buffer.from(signature.split("-----")[2], "base64");
    for (let at = 0; at < blob.length; at += 7) {
      for (const damaged of [blob.subarray(0, at), Buffer.from(blob.with(at, blob[at] ^ 1))]) {
        expect(verifySshSignature(armor(damaged), message, "proviso")).toHaveProperty("fault");
      }
    }
  },
);

/** What a hardware key would give, made in software. */
function hardwareSignature(type, signedText = message, flags = 1) {
  const isEd = type.includes("ed25519");
  const pair = isEd ? generateKeyPairSync("ed25519") : generateKeyPairSync("ec", { namedCurve: "P-256" });
  const spki = pair.publicKey.export({ format: "der", type: "spki" });
  const key = encodeFields(type, ...(isEd ? [spki.subarray(-32)] : ["nistp256", spki.subarray(-65)]), "ssh:");

  const data = Buffer.concat([
    Buffer.from("SSHSIG"),
    encodeFields("proviso", "", "sha512", hash("sha512", signedText, "buffer")),
  ]);
  const touch = Buffer.from([flags, 0, 0, 0, 9]);
  const signed = Buffer.concat([hash("sha256", "ssh:", "buffer"), touch, hash("sha256", data, "buffer")]);
  const raw = sign(isEd ? null : "sha256", signed, pair.privateKey);
  const body = isEd ? raw : encodeFields(raw.subarray(4, 4 + raw[3]), raw.subarray(6 + raw[3]));
  const fields = encodeFields(key, "proviso", "", "sha512", Buffer.concat([encodeFields(type, body), touch]));

  return { key, signature: armor(Buffer.concat([Buffer.from("SSHSIG\0\0\0\x01"), fields])) };
}

test.for(["sk-ssh-ed25519@openssh.com", "sk-ecdsa-sha2-nistp256@openssh.com"])(
  "a signature with %s that ssh-keygen accepts verifies",
  async (type, { scratch }) => {
    const { key, signature } = hardwareSignature(type);
    const project = scratch({ signers: `a ${type} ${key.toString("base64")}\n`, sig: signature });
    const argv = "ssh-keygen -Y verify -f signers -I a -n proviso -s sig".split(" ");

    expect((await project.exec(argv, { input: message.toString() })).code).toBe(0);
    expect(verifySshSignature(signature, message, "proviso")).toEqual({ key });
    expect(verifySshSignature(signature, Buffer.from("others"), "proviso")).toHaveProperty("fault");
  },
);

test("a hardware key's decision counts only with a touch", () => {
  const type = "sk-ssh-ed25519@openssh.com";
  const place = { journal: "r", seq: 2, prev: "p", at: "2026-01-01T00:00:00.000Z" };
  const event = {
    ...place,
    gate: "g",
    decision: "approved",
    subjects: {},
    digest: computeJsonDigest({}),
    count: 0,
  };

  function authorWith(flags) {
    const { key, signature } = hardwareSignature(type, buildSignedMessage("plan", event), flags);

    return verifyDecisionSigner("plan", parseSigners(`a ${type} ${key.toString("base64")}`).signers, {
      ...event,
      signature,
    });
  }

  expect(authorWith(1)).toMatchObject({ signer: { principal: "a" } });
  expect(authorWith(0)).toEqual({ fault: "the hardware key signed it without a touch" });
});

test("options limit a key to their namespaces and times", ({ scratch }) => {
  const { line } = keyOf(scratch(), "a");
  const allows = (options, at = "2026-06-01") => {
    const { signers } = parseSigners(line.replace(" ", ` ${options} `));
    return findSigner(signers, signers[0].key, "proviso", Date.parse(at)) !== undefined;
  };

  expect(allows('NAMESPACES="git,pro*s?"')).toBe(true);
  expect(allows('namespaces="git"')).toBe(false);
  expect(allows('namespaces="*,!proviso"')).toBe(false);

  const year = 'valid-after="20260101",valid-before="202612312359Z"';
  expect(["2025-12-31", "2026-06-01", "2027-01-01"].map((at) => allows(year, at))).toEqual([
    false,
    true,
    false,
  ]);

  for (const bad of ["cert-authority", 'valid-after="20260231"', "namespaces=git", 'colour="red"']) {
    expect(parseSigners(`# note\n\n${line.replace(" ", ` ${bad} `)}`)).toMatchObject({ line: 3 });
  }
});

test("lines that share a key or a principal are one signer", ({ scratch }) => {
  const project = scratch();
  const [one, two] = ["a", "b"].map((name) => keyOf(project, name).line.replace(/^\S+/, ""));
  const count = (...lines) => countPersons(parseSigners(lines.join("\n")).signers, "proviso");

  expect(count(`a${one}`, `b${two}`)).toBe(2);
  expect(count(`a${one}`, `b${one}`)).toBe(1);
  expect(count(`a${one}`, `b,A${two}`)).toBe(1);
  expect(count(`a${one}`, `b${two}`, `a${two}`)).toBe(1);
});
