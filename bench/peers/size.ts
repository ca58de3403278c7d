import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { modules } from "./install.ts";
import type { Result } from "./result.ts";

interface Manifest {
  readonly files?: string[];
  readonly dependencies?: object;
  readonly optionalDependencies?: object;
  readonly peerDependencies?: object;
  readonly peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

const root = join(import.meta.dirname, "../..");

/** The bytes of a package and of all that npm installs for it on this platform, with no install script run. */
export function size(): Result[] {
  const manifest = manifestOf(root);
  const shipped = (manifest.files ?? []).map((folder) => join(root, folder));
  const ours = mebibytesOf([...shipped, ...installedFor(root, manifest)]);

  const promptfoo = join(modules, "promptfoo");
  const sizeWith = (needs: Manifest): number => mebibytesOf([promptfoo, ...installedFor(promptfoo, needs)]);
  const whole = sizeWith(manifestOf(promptfoo));
  const lean = sizeWith({ ...manifestOf(promptfoo), optionalDependencies: {} });

  return [
    { what: "production install", unit: "MiB", ours, peer: "promptfoo", theirs: whole, target: 10 },
    { what: "the same", unit: "MiB", ours, peer: "promptfoo, nothing optional", theirs: lean },
  ];
}

function installedFor(dir: string, manifest: Manifest, found = new Set<string>()): Set<string> {
  const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta = {} } = manifest;
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
  const places = createRequire(join(dir, "package.json")).resolve.paths("any") ?? [];

  for (const name of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) {
    // One that is not there is for another platform.
    const place = places.map((folder) => join(folder, name)).find(existsSync);
    const real = place && realpathSync(place);
    if (real && !found.has(real)) installedFor(real, manifestOf(real), found.add(real));
  }

  return found;
}

function manifestOf(dir: string): Manifest {
  return JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
}

function mebibytesOf(folders: readonly string[]): number {
  return folders.reduce((sum, folder) => sum + bytesIn(folder), 0) / 2 ** 20;
}

/** Packages nested in it are counted on their own. */
function bytesIn(folder: string): number {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules")
    .map((entry) => (entry.isDirectory() ? bytesIn : sizeOfFile)(join(folder, entry.name)))
    .reduce((sum, bytes) => sum + bytes, 0);
}

function sizeOfFile(path: string): number {
  return statSync(path).size;
}
