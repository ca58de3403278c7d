// Detects a Node project's package manager, and the scripts in package.json that can serve as checks.

import { isObject, parseJson } from "../../../core/json.ts";
import type { Detector, ProjectFolder } from "./toolchain.ts";

const checkScripts = ["lint", "typecheck", "type-check", "check-types", "types", "check", "test"];

/** Matches npm's placeholder test script, and scripts that never end or that edit what they check. */
const unusableScript = /no test specified|--(watch|watchAll|fix|write)(?![\w=-])/;

const lockfiles = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

export const detectNode: Detector = (folder) => {
  const manifest: unknown = parseJson(folder.text("package.json"));
  if (!isObject(manifest)) return undefined;

  const name = detectPackageManager(manifest.packageManager, folder);
  const scripts = isObject(manifest.scripts) ? manifest.scripts : {};
  const usable = checkScripts.filter((id) => {
    const script = scripts[id];
    return typeof script === "string" && script.trim() !== "" && !unusableScript.test(script);
  });

  return {
    name,
    checks: usable.map((id) => ({ id, run: `${name} run ${id}` })),
    writes: ["**/node_modules/**", "coverage/**", "**/*.tsbuildinfo", ".eslintcache"],
  };
};

function detectPackageManager(declared: unknown, folder: ProjectFolder): string {
  const named = /^(npm|pnpm|yarn|bun)@/.exec(String(declared))?.[1];
  const locked = Object.entries(lockfiles).find(([, files]) => files.some(folder.has))?.[0];

  return named ?? locked ?? "npm";
}
