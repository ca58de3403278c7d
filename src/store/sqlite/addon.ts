import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** libsql aborts the process when it is handed a boolean, and binds every number as a real. */
export type Value = string | number | Uint8Array | null;

export type Handle = { readonly __handle: unique symbol };

/** The part of libsql's native addon that is used. package.json pins its version, since this is no public API. */
export interface Addon {
  databaseOpen(url: string, token: "", cipher: string, key: "", timeout: 0, remoteKey: ""): Handle;
  databaseInTransaction(database: Handle): boolean;
  databaseExecSync(this: Handle, sql: string): void;
  databasePrepareSync(this: Handle, sql: string): Handle;
  databaseClose(this: Handle): void;
  statementIsReader(this: Handle): boolean;
  statementRaw(this: Handle, raw: boolean): void;
  statementRun(this: Handle, values: readonly Value[]): { readonly changes: number };
  statementGet(this: Handle, values: readonly Value[]): unknown;
  statementRowsSync(this: Handle, values: readonly Value[]): Handle;
  /** Fills `batch` from its start, and leaves the places past the last row as they were. */
  rowsNext(this: Handle, batch: unknown[]): void;
}

let loaded: Addon | undefined;

/** The `libsql` package around it takes a tenth of an `authorize` to find out which build to load. */
export function addon(): Addon {
  loaded ??= createRequire(import.meta.url)(`@libsql/${build()}`) as Addon;

  return loaded;
}

function build(): string {
  const { platform, arch } = process;
  if (platform !== "linux") return platform === "win32" ? `win32-${arch}-msvc` : `${platform}-${arch}`;

  const isMusl =
    existsSync("/proc/self/maps") && readFileSync("/proc/self/maps", "utf8").includes("/ld-musl-");

  return `linux-${arch}-${isMusl ? "musl" : "gnu"}${arch === "arm" ? "eabihf" : ""}`;
}
