import { readFileSync, statfsSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { defineConfig } from "vitest/config";

// Node reads these at each start, for a tenth of a second, and no test leaves this machine.
delete process.env.NODE_EXTRA_CA_CERTS;

/** In memory where there is room, since on a disk each commit waits behind every other test's writes. */
function scratchFolder(): string {
  const mounts = process.platform === "linux" ? readFileSync("/proc/mounts", "utf8") : "";
  if (!/ \/dev\/shm tmpfs rw/.test(mounts) || / \/dev\/shm .*noexec/.test(mounts)) return tmpdir();

  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 4 * 2 ** 30 ? "/dev/shm" : tmpdir();
}

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests that open a project in their own process must never reach the caller's store.
    env: { PROVISO_DATABASE_URL: "", PROVISO_BLOB_URL: "", TMPDIR: scratchFolder() },
    // Most tests wait for processes, so even a machine of two cores runs several files at once.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    // A worker keeps its modules from file to file, so a shared module must register no hook as it loads.
    isolate: false,
    setupFiles: "test/support/each-file.ts",
    projects: [
      { extends: true, test: { name: "unit", include: ["src/**/*.test.ts"] } },
      {
        extends: true,
        test: { name: "command", include: ["test/**/*.test.ts"], globalSetup: "test/support/build.ts" },
      },
    ],
  },
});
