import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const script = "scripts/check-build-tools.mjs";
const root = join(import.meta.dirname, "..");

function prepare(cwd, env) {
  return spawnSync(process.execPath, [script], { cwd, env, encoding: "utf8" });
}

test.each([
  [{ npm_config_global: "true" }, 'npm install --global "$(npm pack --silent GIT_URL)"'],
  [{}, "npm ci --include=dev"],
])("a clone with no build tools stops with the command that works (%o)", (env, command) => {
  const clone = mkdtempSync(join(tmpdir(), "proviso-clone-"));
  onTestFinished(() => rmSync(clone, { recursive: true }));
  cpSync(join(root, script), join(clone, script));

  expect(prepare(clone, env)).toMatchObject({ status: 1, stderr: expect.stringContaining(command) });
  expect(prepare(root, env)).toMatchObject({ status: 0, stderr: "" });
});
