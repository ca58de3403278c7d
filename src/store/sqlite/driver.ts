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
  const report: object = process.report;
  const getReport: unknown = Reflect.get(report, "getReport");
  const excludeNetwork = Reflect.get(report, "excludeNetwork") === true;

  // libsql asks twice which C library this is. The first answer, from a process report that takes
  // 10 ms, is overruled by the second, so that report is left empty. The second asks for one only
  // where /usr/bin/ldd does not tell, and gets a real one, with no DNS look-up of open sockets.
  function skipOnce(): object {
    Object.assign(report, { getReport });
    return {};
  }

  Object.assign(report, { getReport: skipOnce, excludeNetwork: true });

  try {
    return createRequire(import.meta.url)("libsql");
  } finally {
    Object.assign(report, { getReport, excludeNetwork });
  }
}
