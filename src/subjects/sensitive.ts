// Recognises sensitive files. proviso records only their digests: it stores no copy, and shows none to a
// remote reader.

import type { Digest } from "../core/digest.ts";
import { formatList } from "../core/words.ts";
import type { Masker } from "../process/mask.ts";

export type Sensitivity =
  | { readonly kind: "outside_project" }
  | { readonly kind: "credential_name" }
  | { readonly kind: "holds_secret" }
  /** Declared secrets whose values this process lacks, so that any file might contain them. */
  | { readonly kind: "unset_secrets"; readonly names: readonly string[] }
  | { readonly kind: "redacted" };

/** What is known to be secret in one project, beyond the fixed patterns. */
export interface KnownSecrets {
  readonly masker: Masker;
  readonly redacted: ReadonlySet<Digest>;
}

const credentialPath = new RegExp(
  `(?:^|/)(?:${[
    String.raw`[^/]*\.env|\.env[._-][^/]*|\.envrc|\.dev\.vars`,
    String.raw`\.(?:npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|s3cfg|boto|vault-token|dockercfg)|[._]netrc`,
    "id_(?:rsa|dsa|ecdsa|ed25519)(?:_[^/.]*)?",
    String.raw`[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfvars|tfstate|tfstate\.backup|secrets?)`,
    String.raw`\.?(?:credentials|secrets?|kubeconfig)(?:\.(?:json|ya?ml|toml|ini|txt|xml|csv|properties))?`,
    String.raw`(?:service[-_]?account|client[-_]secret)[^/]*\.json`,
    String.raw`\.(?:ssh|aws|gnupg|kube|secrets)/.*|\.docker/config\.json`,
  ].join("|")})$`,
  "i",
);

const publicPath = /[._-](?:example|sample|template|dist|pub)$/i;

const credentialText = new RegExp(
  [
    // The header alone is in any program that reads keys, so some of the body must follow.
    String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{32}`,
    String.raw`PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1[A-Z0-9]{50}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b(?<!EXAMPLE)`,
    String.raw`\b(?:gh[pousr]_|npm_|hf_)[A-Za-z0-9]{34}`,
    String.raw`\b(?:github_pat_|glpat-|pypi-AgE|sk-(?:ant|proj|svcacct|admin|or)-|[sr]k_live_|xox[abprs]-)[\w-]{20}`,
    String.raw`\bsk-[A-Za-z0-9]{32}|\bAIza[\w-]{35}|\bproviso_[0-9a-f]{64}`,
    // A URL's password, but not a port, or a placeholder such as `$PASSWORD`, `<password>`, `%s` or `***`.
    String.raw`://[^\s:/@"']{0,200}:(?!\$|\*+@|%s@|\d+[?#,])[^\s/@"<>{}]{1,500}@[\w[$]`,
  ].join("|"),
);

/** Paths are relative to the project. `realPath` is `path` with its links followed. */
export function findPathSensitivity(path: string, realPath: string): Sensitivity | undefined {
  if (isOutside(realPath)) return { kind: "outside_project" };

  return isCredentialPath(path) || isCredentialPath(realPath) ? { kind: "credential_name" } : undefined;
}

export function isOutside(path: string): boolean {
  return path === ".." || path.startsWith("../");
}

export function isCredentialPath(path: string): boolean {
  return credentialPath.test(path) && !publicPath.test(path);
}

/** Whether the content has a private key, a URL with a password, or a token in a well-known format. */
export function holdsCredential(content: Uint8Array | string): boolean {
  return credentialText.test(typeof content === "string" ? content : Buffer.from(content).toString("latin1"));
}

export function findContentSensitivity(bytes: Uint8Array, masker: Masker): Sensitivity | undefined {
  return masker.holds(bytes) || holdsCredential(bytes) ? { kind: "holds_secret" } : undefined;
}

export function findUnsetSecrets({ unset }: Masker): Sensitivity | undefined {
  return unset.length > 0 ? { kind: "unset_secrets", names: unset } : undefined;
}

/** A clause about the file, such as "it lies outside the project". */
export function describeSensitivity(sensitivity: Sensitivity): string {
  switch (sensitivity.kind) {
    case "outside_project":
      return "it lies outside the project";
    case "credential_name":
      return "it is named like a credential";
    case "holds_secret":
      return "it holds a secret, a token or a private key";
    case "unset_secrets":
      return `it may hold one of the workflow's secrets, which cannot be masked until the server is started with ${formatList(sensitivity.names)} set`;
    case "redacted":
      return "it was redacted";
  }
}
