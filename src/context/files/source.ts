// Reads a file for the built-in provider and splits it into passages. Credentials are never served.

import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { computeDigest, type Digest } from "../../core/digest.ts";
import { relativePath } from "../../core/paths.ts";
import type { Extractor } from "../../documents/extractor.ts";
import { limits } from "../../documents/limits.ts";
import { decodeDocument } from "../../documents/text.ts";
import { holdsCredential, isCredentialPath, isOutside } from "../../subjects/sensitive.ts";
import { resolveRoot } from "../../subjects/snapshot/disk.ts";
import { nonBlockingRead } from "../../subjects/snapshot/hash-file.ts";
import type { FileOutline } from "./passage.ts";
import { splitText, type TextFormat } from "./split-text.ts";

/** The contents of a file at one moment. */
export interface SourceFile {
  readonly bytes: Buffer;
  readonly digest: Digest;
  /** `undefined` if the file has no readable text or must not be served. */
  readonly outline: FileOutline | undefined;
}

/** Reads a file. Returns `undefined` if it cannot be read at the moment. */
export type ReadSource = (path: string) => Promise<SourceFile | undefined>;

type Format = TextFormat | "pdf" | "docx";

export function getFrameKind(path: string): "doc" | "snippet" {
  return detectFormat(path) === "code" ? "snippet" : "doc";
}

export function createSourceReader(root: string, cacheFolder: string | undefined): ReadSource {
  let extractor: Promise<Extractor> | undefined;

  return async (path) => {
    const bytes = readRegularFile(resolve(root, path));
    if (!bytes) return undefined;

    const [format, digest] = [detectFormat(path), computeDigest(bytes)];
    const real = resolveRoot(resolve(root, path));
    if (isWithheld(path, relativePath(root, real), bytes)) return { bytes, digest, outline: undefined };
    if (format !== "pdf" && format !== "docx") return { bytes, digest, outline: splitIfText(bytes, format) };

    extractor ??= import("../../documents/extractor.ts").then(({ createExtractor }) =>
      createExtractor(cacheFolder === undefined ? {} : { cacheFolder }),
    );

    const got = await (await extractor).extract({
      format,
      bytes,
      sha256: digest.slice("sha256:".length),
      path: real,
    });
    if ("fault" in got) return got.transient ? undefined : { bytes, digest, outline: undefined };

    return { bytes, digest, outline: (await import("./split-document.ts")).splitDocument(got.value) };
  };
}

/**
 * Whether a file must not be served: it holds a credential, or a symbolic link leads out of the project to
 * it. Files outside the project are served only if an entry names them directly.
 */
function isWithheld(path: string, realPath: string, bytes: Buffer): boolean {
  if (isOutside(realPath) && !isOutside(path)) return true;

  return isCredentialPath(path) || isCredentialPath(realPath) || holdsCredential(bytes);
}

function detectFormat(path: string): Format {
  const extension = extname(path).slice(1).toLowerCase();

  if (extension === "pdf" || extension === "docx") return extension;
  if (["md", "markdown", "mdx"].includes(extension)) return "markdown";

  return ["", "txt", "text", "rst", "adoc"].includes(extension) ? "text" : "code";
}

function readRegularFile(path: string): Buffer | undefined {
  try {
    const descriptor = openSync(path, nonBlockingRead);

    try {
      const stats = fstatSync(descriptor);

      return stats.isFile() && stats.size <= limits.fileBytes ? readFileSync(descriptor) : undefined;
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

function splitIfText(bytes: Buffer, format: TextFormat): FileOutline | undefined {
  try {
    return bytes.includes(0) ? undefined : splitText(decodeDocument(bytes), format);
  } catch {
    return undefined;
  }
}
