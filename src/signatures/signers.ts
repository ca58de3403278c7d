// Parses an OpenSSH `allowed_signers` file, and works out which of its lines belong to one person.

import { computeFingerprint, keyTypes, parseKey } from "./key.ts";
import { allowsNamespace, allowsTime, parseOptions, type SignerOptions } from "./signer-options.ts";

/** One line of an OpenSSH `allowed_signers` file. */
export interface Signer extends SignerOptions {
  /** The first of the line's principals. */
  readonly principal: string;
  readonly principals: readonly string[];
  /** The public key, in SSH wire format. */
  readonly key: Uint8Array;
  /**
   * Equal for lines that share a key or a principal, directly or through other lines. A quorum counts these.
   */
  readonly person: number;
}

type Entry = Omit<Signer, "person">;

export type ParsedSigners =
  { readonly signers: readonly Signer[] } | { readonly fault: string; readonly line: number };

export const maxSignersFileBytes = 2 ** 20;

export function parseSigners(text: string): ParsedSigners {
  const entries: Entry[] = [];

  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim();
    if (line === "" || line.startsWith("#")) continue;

    const entry = parseEntry(line);
    if (typeof entry === "string") return { fault: entry, line: index + 1 };
    entries.push(entry);
  }

  return { signers: assignPersons(entries) };
}

/** Finds the line that lets this key sign in the namespace at that time. */
export function findSigner(
  signers: readonly Signer[],
  key: Uint8Array,
  namespace: string,
  at: number,
): Signer | undefined {
  return signers.find(
    (signer) =>
      Buffer.compare(signer.key, key) === 0 && allowsNamespace(signer, namespace) && allowsTime(signer, at),
  );
}

/** How many distinct people may sign in the namespace. */
export function countPersons(signers: readonly Signer[], namespace: string): number {
  return new Set(signers.filter((signer) => allowsNamespace(signer, namespace)).map(({ person }) => person))
    .size;
}

function parseEntry(line: string): Entry | string {
  if (line.includes("\0")) return "This is not UTF-8 text. Save the file as UTF-8.";

  const [names = "", ...fields] = line.match(/(?:"[^"]*"|\S)+/g) ?? [];
  if (keyTypes.includes(names)) return "The key has no principal. Put its owner's name or address before it.";

  const optionText = keyTypes.includes(fields[0] ?? "") ? "" : (fields.shift() ?? "");
  const [type = "", encoded = ""] = fields;
  if (!keyTypes.includes(type))
    return "Write PRINCIPAL [OPTIONS] TYPE KEY, with an Ed25519, RSA, ECDSA or sk- public key.";

  const options = parseOptions(optionText);
  if (typeof options === "string") return options;

  const key = Buffer.from(encoded, "base64");
  if (parseKey(key)?.type !== type) return `This is no sound ${type} key. Copy it again from its .pub file.`;

  const principals = names.replaceAll('"', "").split(",").filter(Boolean);
  const [principal] = principals;

  return principal === undefined
    ? "The principal is empty. Name the key's owner."
    : { principal, principals, key, ...options };
}

function assignPersons(entries: readonly Entry[]): Signer[] {
  const sameAs = entries.map((_, index) => index);
  const firstWith = new Map<string, number>();

  const findPerson = (index: number): number => {
    let person = index;
    while (sameAs[person] !== person) person = sameAs[person] as number;
    sameAs[index] = person;

    return person;
  };

  for (const [index, { key, principals }] of entries.entries()) {
    for (const mark of [computeFingerprint(key), ...principals.map((name) => name.toLowerCase())]) {
      const first = firstWith.get(mark) ?? index;
      firstWith.set(mark, first);
      sameAs[findPerson(index)] = findPerson(first);
    }
  }

  return entries.map((entry, index) => ({ ...entry, person: findPerson(index) }));
}
