import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const modules = join(import.meta.dirname, "node_modules");

/** Installs the peers, unless this lockfile is already installed for this Node. */
export function install(): void {
  const stamp = join(modules, ".installed");
  const lockfile = readFileSync(join(import.meta.dirname, "package-lock.json"));
  const wanted = `${process.versions.modules} ${createHash("sha256").update(lockfile).digest("hex")}`;
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;

  // Some of promptfoo's packages would download browsers and models. Only the SQLite saver's driver needs its script.
  npm("ci", "--ignore-scripts", "--no-audit", "--no-fund");
  npm("rebuild", "better-sqlite3", "--ignore-scripts=false");
  writeFileSync(stamp, wanted);
}

function npm(...args: string[]): void {
  execFileSync("npm", args, { cwd: import.meta.dirname, stdio: "inherit" });
}
