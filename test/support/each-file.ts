import { afterAll, vi } from "vitest";

// The worker goes on to another file, which must find the process as this one did.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});
