import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Node reads these at each start, for a tenth of a second, and no test leaves this machine.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests that open a project in their own process must never reach the caller's store.
    env: { PROVISO_DATABASE_URL: "", PROVISO_BLOB_URL: "" },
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
