import { randomBytes } from "node:crypto";
import { appendFileSync, readFileSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import type { Environment } from "../../core/actor.ts";
import { failureOf } from "../failure.ts";
import { ensureFile } from "../files.ts";
import { ensureHome } from "../home.ts";

/**
 * Names one copy of a project. The host and the path tell it from a copy that took `.proviso` along, and
 * the random part from a fresh checkout at the same path on a machine of the same name.
 */
export function runnerOf(home: string, env: Environment): string {
  if (env.PROVISO_RUNNER) return env.PROVISO_RUNNER;

  try {
    ensureHome(home);
    return `${hostname()}:${realpathSync(dirname(home))}#${markIn(join(home, "runner"))}`;
  } catch (error) {
    throw failureOf(error, home);
  }
}

/** Processes that race each append a line, and all go by the first. */
function markIn(path: string): string {
  const firstLine = (): string | undefined => readFileSync(path, "utf8").split("\n")[0];

  ensureFile(path);
  if (!firstLine()) appendFileSync(path, `${randomBytes(4).toString("hex")}\n`, { flush: true });

  return firstLine() ?? "";
}
