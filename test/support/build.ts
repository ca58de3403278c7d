import { execFileSync } from "node:child_process";
import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  export interface ProvidedContext {
    /** The folder that holds the built `cli.js` and `index.js`. */
    dist: string;
    /** What `--mode` asks for. */
    store: "embedded" | "postgres";
    isLong: boolean;
  }
}

/** Builds the package once for all tests, in a folder of its own, so that test runs can overlap. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const root = join(import.meta.dirname, "../..");

  // Under node_modules, the build finds its dependencies as an installed package does.
  const cache = join(root, "node_modules/.cache");
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(join(cache, "proviso-build-"));
  const remove = () => rm(folder, { recursive: true, force: true });
  const dist = join(folder, "dist");

  try {
    await copyFile(join(root, "package.json"), join(folder, "package.json"));
    await build({ cwd: root, outDir: dist, dts: false, logLevel: "error" });
    await copyFile(join(import.meta.dirname, "code-cache.cjs"), join(dist, "code-cache.cjs"));
    execFileSync(process.execPath, [join(dist, "code-cache.cjs")], { env: {} });
  } catch (error) {
    await remove();
    throw error;
  }

  process.env.PROVISO_TEST_BUILT_URL = pathToFileURL(join(dist, "index.js")).href;
  project.provide("dist", dist);
  project.provide("store", project.vitest.vite.config.mode === "postgres" ? "postgres" : "embedded");
  project.provide("isLong", project.vitest.vite.config.mode === "long");
  return remove;
}
