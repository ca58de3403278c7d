// Serves the built files of the review page.
import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { extname, join } from "node:path";

const mediaTypes: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".mjs": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const guards = {
  "content-security-policy": policy,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

/** The built page's files, by the path that each is served at. No request ever names a file on disk. */
export function listPageFiles(): ReadonlyMap<string, string> {
  // The bundle's chunks lie beside `web`. Run from its sources, the server has no page.
  const folder = join(import.meta.dirname, "web");
  if (!existsSync(folder)) return new Map();

  const assets = readdirSync(join(folder, "assets")).map((name) => `/assets/${name}`);

  return new Map([
    ["/", join(folder, "index.html")],
    ...assets.map((path) => [path, join(folder, path)] as const),
  ]);
}

export async function sendPageFile(outgoing: ServerResponse, file: string): Promise<void> {
  const bytes = await readFile(file);
  const extension = extname(file);

  outgoing.writeHead(200, {
    "content-type": mediaTypes[extension] ?? "application/octet-stream",
    "content-length": bytes.length,
    // An asset's name holds a hash of its content.
    "cache-control": extension === ".html" ? "no-cache" : "max-age=31536000, immutable",
    ...guards,
  });
  outgoing.end(bytes);
}
