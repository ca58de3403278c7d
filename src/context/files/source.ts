import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { type Digest, digestOf } from "../../core/digest.ts";
import type { Extractor } from "../../documents/extractor.ts";
import { limits } from "../../documents/limits.ts";
import { textOf } from "../../documents/text.ts";
import { realRoot } from "../../subjects/disk.ts";
import { readWithoutWaiting } from "../../subjects/hash-file.ts";
import { keyOf } from "../../subjects/paths.ts";
import { holdsCredential, isCredentialPath, isOutside } from "../../subjects/sensitive.ts";
import type { Outline } from "./passage.ts";
import { splitText, type TextFormat } from "./split-text.ts";

/** One read of a file. */
export interface Source {
  readonly bytes: Buffer;
  readonly digest: Digest;
  /** Absent if these bytes hold no text that can be read, or are withheld. */
  readonly outline: Outline | undefined;
}

/** Gives `undefined` if the file cannot be read at present. */
export type ReadSource = (path: string) => Promise<Source | undefined>;

type Format = TextFormat | "pdf" | "docx";

export function kindOf(path: string): "doc" | "snippet" {
  return formatOf(path) === "code" ? "snippet" : "doc";
}

export function sourceReader(root: string, cacheFolder: string | undefined): ReadSource {
  let extractor: Promise<Extractor> | undefined;

  return async (path) => {
    const bytes = bytesAt(resolve(root, path));
    if (!bytes) return undefined;

    const [format, digest] = [formatOf(path), digestOf(bytes)];
    const real = realRoot(resolve(root, path));
    if (isWithheld(path, keyOf(root, real), bytes)) return { bytes, digest, outline: undefined };
    if (format !== "pdf" && format !== "docx") return { bytes, digest, outline: outlineOf(bytes, format) };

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

/** A folder outside the project is served if an entry names it, but not because a link leads there. */
function isWithheld(path: string, realPath: string, bytes: Buffer): boolean {
  if (isOutside(realPath) && !isOutside(path)) return true;

  return isCredentialPath(path) || isCredentialPath(realPath) || holdsCredential(bytes);
}

function formatOf(path: string): Format {
  const extension = extname(path).slice(1).toLowerCase();

  if (extension === "pdf" || extension === "docx") return extension;
  if (["md", "markdown", "mdx"].includes(extension)) return "markdown";

  return ["", "txt", "text", "rst", "adoc"].includes(extension) ? "text" : "code";
}

function bytesAt(path: string): Buffer | undefined {
  try {
    const descriptor = openSync(path, readWithoutWaiting);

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

function outlineOf(bytes: Buffer, format: TextFormat): Outline | undefined {
  try {
    return bytes.includes(0) ? undefined : splitText(textOf(bytes), format);
  } catch {
    return undefined;
  }
}
