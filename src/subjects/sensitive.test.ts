import { expect, test } from "vitest";
import { findPathSensitivity, holdsCredential } from "./sensitive.ts";

test.each([
  ...[
    ".env",
    "app/.env.production",
    "prod.env",
    ".envrc",
    ".npmrc",
    "a/.netrc",
    "id_ed25519",
    "tls/site.KEY",
  ],
  ...["credentials.json", "config/secrets.yml", ".aws/config", "prod.tfvars", "service-account-1.json"],
])("%s is named like a credential, and so is a link to it", (path) => {
  expect(findPathSensitivity(path, "plain")?.kind).toBe("credential_name");
  expect(findPathSensitivity("plain", path)?.kind).toBe("credential_name");
});

test.each([
  ".env.example",
  "id_rsa.pub",
  "src/env.ts",
  "src/secrets.ts",
  "docs/secrets.md",
  "..notes",
  "key",
])("%s is an ordinary file", (path) => expect(findPathSensitivity(path, path)).toBeUndefined());

test("a path whose links lead out of the project is outside it", () => {
  expect(findPathSensitivity("notes.txt", "../notes.txt")?.kind).toBe("outside_project");
});

const body = "a1B2".repeat(16);
const header = ["-----BEGIN OPENSSH", "PRIVATE KEY-----"].join(" ");

test.each([
  [`${header}\n${body}`, true],
  [JSON.stringify({ key: `${header}\n${body}` }), true],
  [`token: ghp_${body.slice(0, 36)}`, true],
  [`sk-ant-${body}`, true],
  [`AKIA${"Q".repeat(16)}`, true],
  [`proviso_${"0f".repeat(32)}`, true],
  [`if (text.startsWith("${header}")) return;`, false],
  ["url = postgres://app:hunter2@db.example/app", true],
  ["redis://:p%40ss@[::1]:6379", true],
  ["postgres://app:$PASSWORD@db postgres://app:<password>@db postgres://app:***@db", false],
  ["ssh://git@example.com:22/a https://example.com:8080?to=a@example.com", false],
  ["AKIAIOSFODNN7EXAMPLE", false],
  [`task-${body} sk-ant-...`, false],
  [`"integrity": "sha512-${body}"`, false],
])("%j holds a credential: %s", (text, holds) => {
  expect(holdsCredential(Buffer.from(text))).toBe(holds);
});
