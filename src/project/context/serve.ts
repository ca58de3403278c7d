import { isAbsolute, relative } from "node:path";
import { filesProvider } from "../../context/files/provider.ts";
import type { Provider } from "../../context/provider.ts";
import { errorMessage, ProvisoError, systemErrorCode } from "../../core/error.ts";
import type { FileEntry } from "../../subjects/files.ts";
import { parseBind } from "../../workflow/document.ts";
import { findEntryError } from "../../workflow/rules/binds.ts";
import { resolveExistingFolder } from "../locate.ts";

export interface ServedFiles {
  readonly dir: string;
  /** Paths, folders, globs and !exclusions, relative to `dir`. */
  readonly globs: readonly string[];
}

export interface ContextServer {
  readonly url: string;
  close(): Promise<void>;
}

/**
 * Serves files as a context provider on standard input and output, until the client shuts it down or leaves.
 */
export async function serveContextOnStdio(served: ServedFiles): Promise<void> {
  const { serveStdio } = await import("../../context/serve/stdio.ts");

  await serveStdio(createProvider(served));
}

/** Serves files as a context provider over HTTP, on a loopback port. */
export async function serveContextOnPort(
  served: ServedFiles,
  port: number,
  token?: string,
): Promise<ContextServer> {
  const { serveHttp } = await import("../../context/serve/http.ts");

  return serveHttp(createProvider(served), { port, token }).catch((error: unknown) => {
    throw new ProvisoError(
      "SERVE_FAILED",
      `Port ${port} cannot be opened (${systemErrorCode(error) ?? errorMessage(error)}). Name another, or 0 for any free one.`,
    );
  });
}

function createProvider({ dir, globs }: ServedFiles): Provider {
  return filesProvider({
    dir: resolveExistingFolder(dir),
    entries: globs.map((glob) => parseFileEntry(dir, glob)),
  });
}

function parseFileEntry(dir: string, glob: string): FileEntry {
  const { kind, text: typed } = parseBind(glob);
  if (kind !== "path" && kind !== "exclude" && kind !== "git") {
    throw new ProvisoError("USAGE", `"${glob}" names no files. For a file of that name, start with ./`);
  }

  const entry = { kind, text: isAbsolute(typed) ? relative(dir, typed) || "." : typed };
  const error = findEntryError(entry);
  if (error) throw new ProvisoError("USAGE", `"${glob}" ${error}`);

  return entry;
}
