// Author subjects. At a gate with `exclude_authors`, each listed signer who wrote one of the branch's commits is a
// subject. So an approval by an author shows in what was signed, and goes stale if its signer becomes one.

import type { Signer } from "../signatures/signers.ts";

const prefix = "author:";

export function toAuthorKey({ principal }: Signer): string {
  return prefix + principal;
}

export function isAuthorKey(key: string): boolean {
  return key.startsWith(prefix);
}

/** Every line of each person who has one of these addresses as a principal. The addresses are in lower case. */
export function selectAuthors(signers: readonly Signer[], addresses: ReadonlySet<string>): Signer[] {
  const isNamed = ({ principals }: Signer): boolean =>
    principals.some((name) => addresses.has(name.toLowerCase()));
  const persons = new Set(signers.filter(isNamed).map(({ person }) => person));

  return signers.filter(({ person }) => persons.has(person));
}
