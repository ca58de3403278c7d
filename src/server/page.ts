// Serves the built files of the review page.
import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { secureHeaders } from "hono/secure-headers";
import { getMimeType } from "hono/utils/mime";

/** The page may load only its own files, and no other site may frame it. */
export const pageSecurityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'", "blob:"],
    connectSrc: ["'self'"],
    workerSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: "DENY",
  // That is for the operator's TLS proxy to decide, since it binds the whole domain.
  strictTransportSecurity: false,
});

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

export async function readPageFile(file: string): Promise<Response> {
  const headers = {
    "content-type": getMimeType(file) ?? "application/octet-stream",
    // An asset's name holds a hash of its content.
    "cache-control": file.endsWith(".html") ? "no-cache" : "max-age=31536000, immutable",
  };

  return new Response(await readFile(file), { headers });
}
