import { createRequire } from "node:module";
import type * as Graphile from "graphile-worker";

/** Said outright, since graphile-worker would take another from the environment. */
export const queueSchema = "graphile_worker";

/**
 * As it loads, graphile-worker looks for a configuration file from the current folder up, and runs it if it
 * is a script. That file would be the project's own, so for that moment the search finds nothing.
 */
export function loadQueue(): typeof Graphile {
  // Not named `require`, which the build needs for `import.meta.url` when it writes this as CommonJS.
  const load = createRequire(import.meta.url);
  const finder = createRequire(load.resolve("graphile-worker")).resolve("cosmiconfig");
  const real = load.cache[finder];
  const exports = { cosmiconfigSync: () => ({ search: () => null }) };

  load.cache[finder] = { loaded: true, exports } as NodeJS.Module;
  try {
    return load("graphile-worker") as typeof Graphile;
  } finally {
    if (real) load.cache[finder] = real;
    else delete load.cache[finder];
  }
}
