import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests that open a project in their own process must never reach the caller's store.
    env: { PROVISO_DATABASE_URL: "", PROVISO_BLOB_URL: "" },
    // Most tests wait for processes, so even a machine of two cores runs several files at once.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      { extends: true, test: { name: "unit", include: ["src/**/*.test.ts"] } },
      {
        extends: true,
        test: { name: "command", include: ["test/**/*.test.ts"], globalSetup: "test/support/build.ts" },
      },
    ],
  },
});
