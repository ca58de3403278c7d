// Loads graphile-worker without letting it run a project's configuration file.

import { createRequire } from "node:module";
import { parse } from "node:path";
import { isMainThread } from "node:worker_threads";
import type * as Graphile from "graphile-worker";
import { ProvisoError } from "../../core/error.ts";

/** Passed explicitly, because graphile-worker would otherwise take a schema from the environment. */
export const queueSchema = "graphile_worker";

let library: typeof Graphile | undefined;

/**
 * As it loads, graphile-worker searches for a configuration file from the working directory up, and runs it if
 * it is a script. A project must not get to run code that way, so the library is loaded from the root folder.
 */
export function loadQueue(): typeof Graphile {
  if (library) return library;
  if (!isMainThread) {
    throw new ProvisoError(
      "STORE_UNAVAILABLE",
      "An empty database cannot be set up from a worker thread. Run `proviso token create` once to set it up.",
    );
  }

  // Not named `require`, which the build needs for `import.meta.url` when it writes this as CommonJS.
  const load = createRequire(import.meta.url);
  const cwd = process.cwd();

  process.chdir(parse(cwd).root);
  try {
    library = load("graphile-worker") as typeof Graphile;
    return library;
  } finally {
    process.chdir(cwd);
  }
}
