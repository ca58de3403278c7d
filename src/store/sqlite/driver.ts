import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type Libsql from "libsql";

export type Connection = Libsql.Database;

let Driver: typeof Libsql | undefined;

/** `query` holds SQLite's URI parameters. The connection does not wait for locks until it is told to. */
export function connect(path: string, query: string): Connection {
  Driver ??= load();
  return new Driver(`${pathToFileURL(path).href}?${query}`);
}

/** `require` spares the scan for named exports that importing a CommonJS package costs. */
function load(): typeof Libsql {
  // libsql asks for a process report to pick its binary, and a full one looks up each open socket in DNS.
  const report: object = process.report;
  const excludeNetwork = Reflect.get(report, "excludeNetwork") === true;
  Object.assign(report, { excludeNetwork: true });

  try {
    return createRequire(import.meta.url)("libsql");
  } finally {
    Object.assign(report, { excludeNetwork });
  }
}
